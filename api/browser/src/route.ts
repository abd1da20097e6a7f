// The address holds all the state of a view, so that it can be pasted: `#/PATH?QUERY`.

import { type Query, withQuery } from "./query";
import { createStore } from "./store";

export interface Route {
  /** Such as `/decisions`. */
  path: string;
  query: URLSearchParams;
}

function read(): Route {
  const [path, ...rest] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(rest.join("?")) };
}

const route = createStore(read());
let holds = 0;

addEventListener("hashchange", ({ oldURL }) => {
  if (holds > 0) history.pushState(null, "", oldURL);
  else route.set(read());
});
addEventListener("beforeunload", (event) => holds > 0 && event.preventDefault());

/** Keeps Back and reloading from leaving the view, until the function that it returns is called. */
export function holdRoute(): () => void {
  holds++;
  return () => void holds--;
}

export const useRoute = route.use;
export const currentRoute = route.get;

export function href(path: string, query?: Query): string {
  return withQuery(path.startsWith("/") ? `#${path}` : `#/${path}`, query);
}

export function memoryHref(id: string): string {
  return href(`/memory/${encodeURIComponent(id)}`);
}

export function navigate(to: string, { replace = false } = {}): void {
  if (to === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", to);
  route.set(read());
}

/** The address of the present view with a changed query. `null` removes a key. */
export function hrefWith(changes: Query): string {
  const { path, query } = read();
  return withQuery(`#${path}`, changes, query);
}

export function setQuery(changes: Query, options?: { replace?: boolean }): void {
  navigate(hrefWith(changes), options);
}
