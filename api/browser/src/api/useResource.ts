import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useChanges } from "./changes";
import { signedIn } from "./client";

export interface Resource<T> {
  data?: T;
  error?: Error;
  /** Something else was asked for. Loading the same again after a change does not count. */
  loading: boolean;
  reload(): void;
}

/**
 * Loads whenever `deps` change, after a fresh sign-in, and after any change to the store. The old
 * data stays until the new arrives, and the answer to an outdated request is dropped.
 */
export function useResource<T>(
  load: (signal: AbortSignal) => Promise<T>,
  deps: readonly unknown[],
): Resource<T> {
  const [state, setState] = useState<Omit<Resource<T>, "reload">>({ loading: true });
  const [attempt, setAttempt] = useState(0);
  const csrf = signedIn.use()?.csrf;
  const changes = useChanges();
  const follow = useRef((_changes: number) => {});

  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let [wanted, isRunning] = [changes, false];

    // A change does not abort the request, or a slow one would never end during an import.
    async function run() {
      const askedAt = wanted;
      isRunning = true;
      await load(signal).then(
        (data) => signal.aborted || setState({ data, loading: false }),
        (error) => signal.aborted || setState(({ data }) => ({ data, error, loading: false })),
      );
      isRunning = false;
      if (wanted !== askedAt && !signal.aborted) run();
    }

    follow.current = (count) => {
      const isNew = count !== wanted;
      wanted = count;
      if (isNew && !isRunning) run();
    };
    setState(({ data }) => ({ data, loading: true }));
    run();
    return () => controller.abort();
  }, [...deps, attempt, csrf]);
  useLayoutEffect(() => follow.current(changes), [changes]);

  return { ...state, reload: useCallback(() => setAttempt((count) => count + 1), []) };
}
