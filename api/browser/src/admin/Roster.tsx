import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { setQuery, useRoute } from "../route";
import { ShowMore } from "./ShowMore";

const STEP = 25;

interface RosterProps<T> {
  /** What it lists, such as `members`. That is also the filter's key in the address. */
  name: string;
  items: T[];
  /** The `th` elements of all columns but the last, which holds a row's button. */
  headings: ComponentChildren;
  textOf(item: T): string;
  row(item: T): ComponentChildren;
}

/** A table that gets a filter once it is too long to take in. */
export function Roster<T>({ name, items, headings, textOf, row }: RosterProps<T>) {
  const typed = useRoute().query.get(name) ?? "";
  const [shown, setShown] = useState(STEP);
  const wanted = typed.trim().toLowerCase();
  const matching = items.filter((item) => textOf(item).toLowerCase().includes(wanted));
  return (
    <>
      {(typed || items.length > STEP) && (
        <div class="row">
          <input
            type="search"
            aria-label={`Filter ${name}`}
            placeholder={`Filter ${name}`}
            value={typed}
            onInput={(event) => setQuery({ [name]: event.currentTarget.value }, { replace: true })}
          />
          <span class="muted" aria-live="polite">
            {wanted && `${matching.length} of `}
            {items.length} {name}
          </span>
        </div>
      )}
      <table class="roster" aria-label={name}>
        <thead>
          <tr>
            {headings}
            <th>
              <span class="visually-hidden">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>{matching.slice(0, shown).map(row)}</tbody>
      </table>
      <ShowMore onClick={matching.length > shown ? () => setShown(shown + STEP) : undefined} />
    </>
  );
}

interface RowButtonProps {
  verb: string;
  /** What the verb applies to, for those who cannot see the row. */
  object: string;
  onClick(): void;
}

export function RowButton({ verb, object, onClick }: RowButtonProps) {
  return (
    <button type="button" class="button small" aria-label={`${verb} ${object}`} onClick={onClick}>
      {verb}
    </button>
  );
}
