import { type ComponentChildren, createContext } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import { useAction } from "../api/useAction";
import { FormDialog } from "../ui/Dialog";
import { firstClick } from "../ui/firstClick";
import { Problem } from "../ui/Problem";
import type { Choice } from "./choices";

const Choosing = createContext({ busy: false, choose: (_: Choice) => {} });

export interface ItemProps {
  onSettled(outcome: string, item: HTMLElement | null): void;
}

/** A card that one of the `Choices` inside it settles. */
export function Item({ onSettled, children }: ItemProps & { children: ComponentChildren }) {
  const ref = useRef<HTMLLIElement>(null);
  const { run, busy, error } = useAction();
  const [asked, setAsked] = useState<Choice>();
  const settle = (choice: Choice) =>
    choice.run().then(() => {
      // An open dialog would keep the focus from moving on.
      ref.current?.querySelector("dialog")?.close();
      onSettled(choice.outcome, ref.current);
    });
  const choose = (choice: Choice) => {
    if (choice.question) setAsked(choice);
    else run(() => settle(choice));
  };
  return (
    <li class="inbox-item" ref={ref} tabIndex={-1}>
      <Choosing.Provider value={{ busy, choose }}>{children}</Choosing.Provider>
      <Problem error={error} />
      {asked?.question && (
        <FormDialog
          title={asked.question}
          action={asked.label}
          danger
          onSubmit={() => settle(asked)}
          onClose={() => setAsked(undefined)}
        >
          <p>It is deleted for good, with its relations. This cannot be undone.</p>
        </FormDialog>
      )}
    </li>
  );
}

/** `about` is the id of the text that tells these buttons from their namesakes. */
export function Choices({ of, about }: { of: Choice[]; about: string }) {
  const { busy, choose } = useContext(Choosing);
  if (!of.length) return null;
  return (
    <div class="row">
      {of.map((choice) => (
        <button
          key={choice.label}
          type="button"
          class={choice.question ? "button danger" : "button"}
          aria-describedby={about}
          aria-disabled={busy}
          onClick={firstClick(() => choose(choice))}
        >
          {choice.label}
        </button>
      ))}
    </div>
  );
}
