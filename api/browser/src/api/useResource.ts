import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import { signedIn } from "./client";

export interface Resource<T> {
  data?: T;
  error?: Error;
  loading: boolean;
  reload(): void;
}

/**
 * Loads whenever `deps` change, and after a fresh sign-in. The old data stays until the new
 * arrives, and the answer to an outdated request is dropped.
 */
export function useResource<T>(
  load: (signal: AbortSignal) => Promise<T>,
  deps: readonly unknown[],
): Resource<T> {
  const [state, setState] = useState<Omit<Resource<T>, "reload">>({ loading: true });
  const [attempt, setAttempt] = useState(0);
  const csrf = signedIn.use()?.csrf;
  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    setState(({ data }) => ({ data, loading: true }));
    load(signal).then(
      (data) => signal.aborted || setState({ data, loading: false }),
      (error) => signal.aborted || setState(({ data }) => ({ data, error, loading: false })),
    );
    return () => controller.abort();
  }, [...deps, attempt, csrf]);
  return { ...state, reload: useCallback(() => setAttempt((count) => count + 1), []) };
}
