import { api } from "../api/client";
import type { Graph } from "../api/types";
import { useResource } from "../api/useResource";
import type { Query } from "../query";
import { useSettled } from "../ui/useSettled";
import { merged } from "./model";
import type { GraphState } from "./state";

export interface Subject {
  namespace: string;
  /** The memory whose neighbourhood to show. Without it, the namespace's map. */
  focus?: string;
}

export interface Loaded {
  graph: Graph;
  /** The memories that were expanded, or asked for their dependants, to get this graph. */
  opened: string[];
  /** Those whose dependants it holds. The address may already ask for others. */
  traced: string[];
  /** Some of what was opened is left out. A map that is cut short does not count. */
  isOpenedCut: boolean;
}

/** Loads the focus's neighbourhood or else the namespace's map, with all that was opened in it. */
async function loadGraph(
  { namespace, focus }: Subject,
  { expand, impact, weak, nodes }: GraphState,
  until: string,
  signal: AbortSignal,
): Promise<Loaded> {
  const load = (query: Query) =>
    api.get<Graph>("v1/graph", { ...query, weak, limit: nodes }, signal);
  const opened = [...expand, ...impact];
  const memory = focus ? [focus, ...expand] : expand;
  const [map, around] = await Promise.all([
    focus ? undefined : load({ namespace, until }),
    focus || opened.length > 0 ? load({ memory, impact }) : undefined,
  ]);
  const graph = merged([map, around].filter((each) => each !== undefined));
  return { graph, opened, traced: impact, isOpenedCut: around?.truncated ?? false };
}

/** A map that is cut short holds only the latest decisions, so an earlier day gets its own. */
export function useGraph(subject: Subject, state: GraphState) {
  const { namespace, focus } = subject;
  const { expand, impact, weak, nodes, at } = state;
  const deps = [namespace, focus, expand.join(), impact.join(), weak, nodes];
  const present = useResource((signal) => loadGraph(subject, state, "", signal), deps);
  const day = useSettled(at && !focus && present.data?.graph.truncated ? at : "");
  const earlier = useResource(
    async (signal) => (day ? loadGraph(subject, state, day, signal) : undefined),
    [...deps, day],
  );
  return {
    data: earlier.data ?? present.data,
    present: present.data?.graph,
    error: present.error ?? earlier.error,
    loading: present.loading || earlier.loading,
    reload: present.error ? present.reload : earlier.reload,
  };
}
