import { useMemo } from "preact/hooks";
import type { Graph } from "../api/types";
import { type Backbone, backboneOf } from "./backbone";
import type { Loaded } from "./loading";
import { dependantsOf, isRetired } from "./model";
import type { GraphState } from "./state";
import { graphOn } from "./timeline";

/** In a larger graph, the few cards of an early day would lie screens apart. */
const MOST_KEPT_IN_PLACE = 8;

/** What the canvas is to show. */
export interface Scene {
  /** Everything loaded. */
  whole: Graph;
  day: string | null;
  /** The part that held on that day. */
  shown: Graph;
  /** What the layout has room for: the whole of a small graph, so that nothing moves with time. */
  placed: Graph;
  backbone: Backbone;
  focus: string | undefined;
  selected: string | null;
  /** The memories whose dependants are shown. */
  traced: string[];
  /** Those dependants, less the retired ones. */
  affected: Set<string>;
}

export function useScene(
  { graph: whole, opened, traced }: Loaded,
  focus: string | undefined,
  { at: day, selected }: GraphState,
): Scene {
  return useMemo(() => {
    const shown = graphOn(whole, day);
    const placed = whole.nodes.length <= MOST_KEPT_IN_PLACE ? whole : shown;
    const backbone = backboneOf(placed, focus, opened);
    const dependants = dependantsOf(shown, traced).filter((node) => !isRetired(node));
    const affected = new Set(dependants.map((node) => node.id));
    return { whole, day, shown, placed, backbone, focus, selected, traced, affected };
  }, [whole, opened, traced, focus, day, selected]);
}
