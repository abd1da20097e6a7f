import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api/useAction";
import { Problem } from "../ui/Problem";

interface SettingProps {
  label: string;
  value: string;
  onChoose(value: string): Promise<unknown>;
  children: ComponentChildren;
}

/** A select with a Save button: the arrow keys choose each option that they pass. */
export function Setting({ label, value, onChoose, children }: SettingProps) {
  const { run, busy, error } = useAction();
  const select = useRef<HTMLSelectElement>(null);
  const [chosen, setChosen] = useState(value);
  useEffect(() => setChosen(value), [value]);
  // The button goes once it has saved, and would take the focus with it.
  const save = () => run(() => onChoose(chosen).then(() => select.current?.focus()));
  return (
    <>
      <div class="row">
        <select
          ref={select}
          aria-label={label}
          value={chosen}
          onChange={({ currentTarget }) => setChosen(currentTarget.value)}
        >
          {children}
        </select>
        {chosen !== value && (
          <button type="button" class="button small primary" aria-disabled={busy} onClick={save}>
            Save
          </button>
        )}
      </div>
      <Problem error={error} />
    </>
  );
}
