import { useLayoutEffect, useRef } from "preact/hooks";

const focusedCard = () => document.activeElement?.closest<HTMLElement>("[data-card]")?.dataset.card;

/** The card from which a memory was opened, for Back to return to. */
let leftFrom: string | undefined;

/** The card itself, then those after it, then those before it. */
function nearestFirst(ids: string[], id: string): string[] {
  const at = ids.indexOf(id);
  return [...ids.slice(at), ...ids.slice(0, at).reverse()];
}

/**
 * Keeps the focus among the cards while they come, go and move, whoever caused that. It passes
 * from a card that goes to the nearest one left. `focusOnReturn` saves it for a card that is away.
 */
export function useCardFocus(ids: string[]) {
  const view = useRef<HTMLDivElement>(null);
  const shown = useRef(ids);
  const heirs = useRef<string[]>([]);
  const awaited = useRef<string | undefined>(undefined);

  // This is read while rendering, since a card that has been removed has lost the focus.
  const held = focusedCard();
  if (held) heirs.current = nearestFirst(shown.current, held);

  function focus(id: string | undefined) {
    const card = view.current?.querySelector<HTMLElement>(`[data-card="${id}"]`);
    (card ?? view.current)?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
  }

  useLayoutEffect(() => {
    shown.current = ids;
    if (document.querySelector("dialog[open]")) return;
    if (document.activeElement !== view.current) awaited.current = undefined;
    if (awaited.current && ids.includes(awaited.current)) focus(awaited.current);
    else if (heirs.current.length && document.activeElement === document.body) {
      focus(heirs.current.find((id) => ids.includes(id)));
    }
    heirs.current = [];
  });

  const hasCards = ids.length > 0;
  useLayoutEffect(() => {
    if (!hasCards) return;
    if (leftFrom && ids.includes(leftFrom)) focus(leftFrom);
    return () => {
      leftFrom = focusedCard();
    };
  }, [hasCards]);

  function focusOnReturn(id: string) {
    focus(undefined); // Until then, no key should settle another card.
    awaited.current = id;
  }

  return { view, focusOnReturn };
}
