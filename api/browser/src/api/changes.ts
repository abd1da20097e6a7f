// Counts the changes that the page knows of. Every resource loads again after each.

import { createStore } from "../store";

const shown = createStore(0);
let known = 0;
let holds = 0;

function publish() {
  if (holds === 0) shown.set(known);
}

export const useChanges = shown.use;

export function noteChange(): void {
  known++;
  publish();
}

/** Puts off loading again, until the function that it returns is called. */
export function holdChanges(): () => void {
  holds++;
  return () => {
    holds--;
    publish();
  };
}
