// The address holds all the state of a view, so that it can be pasted: `#/PATH?QUERY`.

import { type Query, withQuery } from "./query";
import { createStore } from "./store";

/** Where the reader was in a view: how far down, and on which link. */
export interface Position {
  top: number;
  link: string | null;
}

export interface Route {
  /** Such as `/decisions`. */
  path: string;
  query: URLSearchParams;
  /** Set when Back or Forward has led here. */
  left?: Position;
}

function read(): Route {
  const [path, ...rest] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(rest.join("?")) };
}

const route = createStore(read());
let holds = 0;

// The browser would scroll back too early, before the view has loaded.
history.scrollRestoration = "manual";
const positions = new Map<number, Position>();
let entry = nameEntry();

/** Gives the present entry of the history an id, unless it has one. */
function nameEntry(): number {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state;
}

/** Follows the history to another entry, while the page still shows the one before. */
function arrive() {
  positions.set(entry, {
    top: scrollY,
    link: document.activeElement?.getAttribute("href") ?? null,
  });
  entry = nameEntry();
  route.set({ ...read(), left: positions.get(entry) });
}

addEventListener("hashchange", ({ oldURL }) => {
  if (holds > 0) history.pushState(entry, "", oldURL);
  else arrive();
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

export function memoryHref(id: string, query?: Query): string {
  return href(`/memory/${encodeURIComponent(id)}`, query);
}

export function navigate(to: string, { replace = false } = {}): void {
  if (to === location.hash) return;
  if (replace) {
    history.replaceState(entry, "", to);
    route.set(read());
  } else {
    history.pushState(null, "", to);
    arrive();
  }
}

/** The address of the present view with a changed query. `null` removes a key. */
export function hrefWith(changes: Query): string {
  const { path, query } = read();
  return withQuery(`#${path}`, changes, query);
}

export function setQuery(changes: Query, options?: { replace?: boolean }): void {
  navigate(hrefWith(changes), options);
}
