// Counts the changes made to memories from this page, so that all that shows them loads again.

import { createStore } from "../store";

const version = createStore(0);

export const useVersion = version.use;
export const noteChange = () => version.set(version.get() + 1);
