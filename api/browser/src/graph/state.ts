import { setQuery, useRoute } from "../route";
import { isDay } from "./timeline";

export const NODES_PER_STEP = 60;
export const MOST_NODES = 300;

/** All that the panel remembers. It lives in the URL, so a pasted link shows the same view. */
export interface GraphState {
  expand: string[];
  impact: string[];
  weak: boolean;
  /** The most nodes to load. */
  nodes: number;
  /** The day to show, as YYYY-MM-DD; null for now. */
  at: string | null;
  asList: boolean;
  large: boolean;
  /** The id of a memory or of a relation. */
  selected: string | null;
}

export function useGraphState(): GraphState {
  const { query } = useRoute();
  const expand = query.getAll("expand");
  const impact = query.getAll("impact");
  const at = query.get("at");
  const asked = Math.trunc(Number(query.get("nodes")));
  const room = NODES_PER_STEP * (1 + expand.length + impact.length);
  return {
    expand,
    impact,
    weak: query.get("weak") === "true",
    nodes: Math.min(MOST_NODES, asked > 0 ? asked : room),
    at: at && isDay(at) ? at : null,
    asList: query.get("view") === "list",
    large: query.get("large") === "true",
    selected: query.get("selected"),
  };
}

// Only what changes the set of memories is a step for the Back button.
const IN_PLACE = { replace: true };

export const select = (selected: string | null) => setQuery({ selected }, IN_PLACE);
export const showDay = (at: string | null) => setQuery({ at }, IN_PLACE);
export const showList = (on: boolean) => setQuery({ view: on ? "list" : null }, IN_PLACE);
export const enlarge = (on: boolean) => setQuery({ large: on ? "true" : null }, IN_PLACE);
export const showWeak = (on: boolean) => setQuery({ weak: on ? "true" : null });
export const showMore = ({ nodes }: GraphState) =>
  setQuery({ nodes: String(Math.min(MOST_NODES, nodes * 2)) });
export const startOver = () =>
  setQuery({ expand: null, impact: null, nodes: null, selected: null });

export function toggle(state: GraphState, key: "expand" | "impact", id: string): void {
  const ids = state[key];
  setQuery({ [key]: ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id] });
}
