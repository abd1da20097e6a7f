import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useSettled } from "./useSettled";

/** The props of an input whose text reaches the address when the typing pauses. */
export function useTyped(value: string, onSettled: (text: string) => void) {
  const [text, setText] = useState(value);
  const settled = useSettled(text).trim();
  useLayoutEffect(() => {
    // The address changed by another hand, such as the Back button.
    if (value !== settled) setText(value);
  }, [value]);
  useEffect(() => {
    if (settled !== value) onSettled(settled);
  }, [settled]);
  return {
    value: text,
    onInput: (event: { currentTarget: HTMLInputElement }) => setText(event.currentTarget.value),
  };
}
