import { useEffect, useState } from "preact/hooks";

const PAUSE_MS = 150;

/** Follows `value` once it has stopped changing, as when a person pauses in typing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
