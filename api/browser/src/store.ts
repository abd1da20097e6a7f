import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the component tree. `use` is the hook that follows it. */
export function createStore<T>(initial: T) {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
    use(): T {
      const [, remember] = useState(value);
      useLayoutEffect(() => {
        const listener = () => remember(value);
        listeners.add(listener);
        listener();
        return () => void listeners.delete(listener);
      }, []);
      return value;
    },
  };
}
