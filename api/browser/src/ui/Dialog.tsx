import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { holdChanges } from "../api/changes";
import { stopWaiting } from "../api/client";
import { useAction } from "../api/useAction";
import { holdRoute } from "../route";
import { Problem } from "./Problem";
import { announce } from "./Toast";

interface DialogProps {
  title: string;
  onClose?(): void;
  wide?: boolean;
  /** Esc does not close it. */
  locked?: boolean;
  /** It holds what would be lost, so neither Esc nor Back closes it. */
  precious?: boolean;
  children?: ComponentChildren;
}

/** A modal that is open while it is mounted. The browser traps the focus and gives it back. */
export function Dialog({
  title,
  onClose,
  wide,
  precious,
  locked = precious,
  children,
}: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  // A lost role or a forgotten memory would take the dialog away, with its draft and its error.
  useLayoutEffect(holdChanges, []);
  useLayoutEffect(() => (precious ? holdRoute() : undefined), [precious]);

  // The event comes late, and also after unmounting, when another dialog may be open.
  const closed = () => ref.current && (locked ? ref.current.showModal() : onClose?.());
  return (
    <dialog
      ref={ref}
      class={wide ? "wide" : ""}
      aria-labelledby={heading}
      // Chromium lets a page cancel only the first Esc, and Safari knows no `closedby`.
      closedby={locked ? "none" : undefined}
      onCancel={(event) => locked && event.preventDefault()}
      onClose={closed}
    >
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends Omit<DialogProps, "locked" | "precious"> {
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  onSubmit(fields: FormData): Promise<unknown>;
  onClose(): void;
}

/**
 * A form in a modal. It closes when `onSubmit` succeeds, and shows the error if it fails.
 * Once something is entered, only Cancel discards it.
 */
export function FormDialog(props: FormDialogProps) {
  const { action, danger, disabled, onSubmit, children, ...dialog } = props;
  const { run, busy, error } = useAction();
  const [isDirty, setDirty] = useState(false);

  function cancel() {
    if (busy) {
      // A late answer must not lead away from whatever the person goes on to do.
      stopWaiting();
      announce("Stopped waiting.", ["The server may still do what you asked."]);
    }
    dialog.onClose();
  }

  return (
    <Dialog {...dialog} precious={busy || isDirty}>
      <form
        class="stack"
        onInput={() => setDirty(true)}
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget);
          run(() => onSubmit(fields).then(dialog.onClose));
        }}
      >
        {children}
        <Problem error={error} />
        <div class="dialog-actions">
          <button type="button" class="button" onClick={cancel}>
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
