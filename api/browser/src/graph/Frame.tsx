import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { enlarge, type GraphState, select } from "./state";

interface Props {
  state: GraphState;
  busy: boolean;
  children: ComponentChildren;
}

/** All of the page that neither holds the element nor lies within it. */
function outside(element: HTMLElement): Element[] {
  const parent = element.parentElement;
  if (!parent || element === document.body) return [];
  return [...[...parent.children].filter((child) => child !== element), ...outside(parent)];
}

/** The panel's box. Enlarged, the same elements fill the window, so the keyboard keeps its place. */
export function Frame({ state, busy, children }: Props) {
  const frame = useRef<HTMLElement>(null);
  const lastFocused = useRef<HTMLElement | null>(null);

  useLayoutEffect(() => {
    if (!state.large || !frame.current) return;
    const covered = outside(frame.current);
    const leave = (event: KeyboardEvent) => event.key === "Escape" && enlarge(false);
    for (const element of covered) element.toggleAttribute("inert", true);
    addEventListener("keydown", leave);
    return () => {
      for (const element of covered) element.removeAttribute("inert");
      removeEventListener("keydown", leave);
    };
  }, [state.large]);

  // When the control in use goes away, as "Remove" does, the keyboard stays in the panel.
  useLayoutEffect(() => {
    if (lastFocused.current?.isConnected === false && document.activeElement === document.body) {
      frame.current?.focus({ preventScroll: true });
    }
  });

  return (
    <section
      ref={frame}
      class={state.large ? "graph-panel large" : "graph-panel"}
      aria-label="Graph"
      aria-busy={busy}
      tabIndex={-1}
      onFocusIn={(event) => {
        lastFocused.current = event.target as HTMLElement;
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !state.selected) return;
        event.stopPropagation();
        select(null);
      }}
    >
      {children}
    </section>
  );
}
