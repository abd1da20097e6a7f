import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../api/useAction";
import { Problem } from "./Problem";

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  children?: ComponentChildren;
}

/** A modal that is open while it is mounted. The browser traps the focus and gives it back. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  // The event comes late, and also after unmounting, when another dialog may be open.
  const closed = () => ref.current && onClose();
  return (
    <dialog ref={ref} class={wide ? "wide" : ""} aria-labelledby={heading} onClose={closed}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  onSubmit(fields: FormData): Promise<unknown>;
}

/** A form in a modal. It closes when `onSubmit` succeeds, and shows the error if it fails. */
export function FormDialog(props: FormDialogProps) {
  const { action, danger, disabled, onSubmit, children, ...dialog } = props;
  const { run, busy, error } = useAction();
  return (
    <Dialog {...dialog}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget);
          if (!busy) run(() => onSubmit(fields).then(dialog.onClose));
        }}
      >
        {children}
        <Problem error={error} />
        <div class="dialog-actions">
          <button type="button" class="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button
            type="submit"
            class={`button ${danger ? "danger" : "primary"}`}
            disabled={disabled}
            aria-disabled={busy}
          >
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
