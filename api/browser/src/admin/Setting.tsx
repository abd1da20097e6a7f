import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../api/useAction";
import { Problem } from "../ui/Problem";

interface SettingProps {
  label: string;
  value: string;
  onChoose(value: string): Promise<unknown>;
  children: ComponentChildren;
}

/** A select that saves as it changes, and goes back if the server refuses. */
export function Setting({ label, value, onChoose, children }: SettingProps) {
  const { run, error } = useAction();
  const [chosen, setChosen] = useState(value);
  useEffect(() => setChosen(value), [value, error]);
  return (
    <>
      <select
        aria-label={label}
        value={chosen}
        onChange={({ currentTarget }) => {
          setChosen(currentTarget.value);
          run(() => onChoose(currentTarget.value));
        }}
      >
        {children}
      </select>
      <Problem error={error} />
    </>
  );
}
