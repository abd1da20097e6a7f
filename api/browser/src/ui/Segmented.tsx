import { useId } from "preact/hooks";

interface Props<T extends string> {
  label: string;
  /** Each value with its label. */
  options: Record<T, string>;
  value: T;
  onChange(value: NoInfer<T>): void;
}

export function Segmented<T extends string>({ label, options, value, onChange }: Props<T>) {
  const name = useId();
  return (
    <fieldset class="segmented" aria-label={label}>
      {(Object.keys(options) as T[]).map((each) => (
        <label key={each}>
          <input
            type="radio"
            name={name}
            checked={each === value}
            onChange={() => onChange(each)}
          />
          {options[each]}
        </label>
      ))}
    </fieldset>
  );
}
