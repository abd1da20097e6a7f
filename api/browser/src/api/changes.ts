// Counts the changes that the page knows of. Every resource loads again after each.

import { createStore } from "../store";

const changes = createStore(0);

export const useChanges = changes.use;
export const noteChange = () => changes.set(changes.get() + 1);
