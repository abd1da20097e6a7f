// Does what a browser does when it loads a page, or goes back to one.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Position } from "../route";

const BUSY = "[aria-busy=true], .loading";
const TAKING_OVER = ["wheel", "touchstart", "pointerdown", "keydown"];
/** How long a view that does not say that it is busy may take to grow as tall as it was. */
const GRACE_MS = 1000;

/** Keeps going to the position while the view loads, unless the reader moves first. */
function returnTo({ top, link }: Position, main: HTMLElement): () => void {
  const returning = new AbortController();
  const { signal } = returning;
  const deadline = performance.now() + GRACE_MS;
  function attempt(now: number) {
    if (signal.aborted) return;
    scrollTo(0, top);
    const target = link && main.querySelector<HTMLElement>(`a[href="${CSS.escape(link)}"]`);
    if (target) target.focus({ preventScroll: true });
    const isThere = Math.abs(scrollY - top) < 1 || now > deadline;
    if (isThere && !main.querySelector(BUSY)) returning.abort();
    else requestAnimationFrame(attempt);
  }
  for (const type of TAKING_OVER) addEventListener(type, () => returning.abort(), { signal });
  requestAnimationFrame(attempt);
  return () => returning.abort();
}

/** Returns the ref for `main`, which gets the focus so that a screen reader starts on the view. */
export function useArrival(path: string, left?: Position) {
  const main = useRef<HTMLElement>(null);
  const previous = useRef(path);
  useLayoutEffect(() => {
    if (previous.current !== path && previous.current !== "/") {
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    previous.current = path;
  }, [path]);
  useLayoutEffect(() => (left && main.current ? returnTo(left, main.current) : undefined), [left]);
  return main;
}
