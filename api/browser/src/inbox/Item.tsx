import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { firstClick } from "../ui/firstClick";
import type { Choice } from "./choices";

const Choosing = createContext({ busy: false, choose: (_: Choice) => {} });

interface ItemProps {
  id: string;
  busy: boolean;
  choose(choice: Choice): void;
  children: ComponentChildren;
}

/** A card that one of the `Choices` inside it settles. */
export function Item({ id, busy, choose, children }: ItemProps) {
  return (
    <li class="inbox-item" data-card={id} tabIndex={-1}>
      <Choosing.Provider value={{ busy, choose }}>{children}</Choosing.Provider>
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
          class={choice.warning?.danger ? "button danger" : "button"}
          aria-describedby={about}
          aria-disabled={busy}
          aria-keyshortcuts={choice.shortcut}
          onClick={firstClick(() => choose(choice))}
        >
          {choice.label}
        </button>
      ))}
    </div>
  );
}
