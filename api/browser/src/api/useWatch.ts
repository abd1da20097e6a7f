import { useEffect } from "preact/hooks";
import { noteChange } from "./changes";
import { ApiError, api } from "./client";

const POLL_MS = 5000;

/** Differs once the namespace's memories, or the user's roles, have changed. */
async function markOf(namespace: string | undefined): Promise<string> {
  const asked = [
    api.get("v1/namespaces", { limit: 1000 }),
    namespace && api.get("v1/changes", { namespace }),
  ];
  // A refusal is a state too, and so is an outage: views load again when either ends.
  const failure = (error: unknown) => (error instanceof ApiError ? error.status : 0);
  return JSON.stringify(await Promise.all(asked).catch(failure));
}

/** Notices what other people and other tabs change, while this tab can be seen. */
export function useWatch(namespace: string | undefined): void {
  useEffect(() => {
    let last: string | undefined;
    let isAsking = false;

    async function poll() {
      if (document.hidden || isAsking) return;
      isAsking = true;
      const mark = await markOf(namespace);
      isAsking = false;
      if (last !== undefined && mark !== last) noteChange();
      last = mark;
    }

    // Marks, jobs and members leave the namespace's own mark as it is.
    const onReturn = () => document.hidden || noteChange();
    const timer = setInterval(poll, POLL_MS);
    document.addEventListener("visibilitychange", onReturn);
    poll();
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", onReturn);
    };
  }, [namespace]);
}
