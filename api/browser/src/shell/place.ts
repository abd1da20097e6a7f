// Which namespace the page is in, for addresses that name none.

import { useLayoutEffect } from "preact/hooks";
import type { Namespace } from "../api/types";
import { prefer, preferred } from "../preferences";
import { findNamespace, GLOBAL } from "../session";
import { createStore } from "../store";

const lastVisited = createStore(preferred("namespace"));

export function useVisit(namespace: Namespace | undefined): void {
  const name = namespace?.name;
  useLayoutEffect(() => {
    if (!name) return;
    lastVisited.set(name);
    // A newcomer has only `global`, and should not be kept there once they have a project.
    if (name !== GLOBAL) prefer("namespace", name);
  }, [name]);
}

/** The one last visited, or else a project's in preference to `global`. */
export function useUsualNamespace(namespaces: Namespace[]): Namespace | undefined {
  const last = lastVisited.use();
  return (
    findNamespace(namespaces, last ?? "") ??
    namespaces.find((each) => each.role && each.name !== GLOBAL) ??
    namespaces[0]
  );
}
