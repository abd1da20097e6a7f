// A memory as it stood on an earlier day. That is read off the graph, so that the two agree.

import { api } from "../api/client";
import type { Graph, MemoryDetail, MemoryRef } from "../api/types";
import { MOST_NODES } from "../graph/state";
import { graphOn } from "../graph/timeline";

export interface Then {
  day: string;
  /** Null if it dates from a later day. */
  memory: MemoryDetail | null;
}

/** The graph that holds every memory that a banner may name. */
export function loadSurroundings(memory: MemoryDetail, signal: AbortSignal): Promise<Graph> {
  const ids = [memory, ...memory.rests_on_superseded].map(({ id }) => id);
  return api.get<Graph>("v1/graph", { memory: ids, limit: MOST_NODES }, signal);
}

export function memoryOn(today: MemoryDetail, graph: Graph, day: string): Then {
  const nodes = new Map(graphOn(graph, day).nodes.map((node) => [node.id, node]));
  const existing = (refs: MemoryRef[]) => refs.flatMap(({ id }) => nodes.get(id) ?? []);
  const own = nodes.get(today.id);
  if (!own) return { day, memory: null };
  const memory = {
    ...today,
    status: own.status,
    valid_to: own.valid_to,
    // Nothing records since when it has been stale.
    stale: null,
    relations: today.relations.flatMap((relation) => {
      const [source, target] = existing([relation.source, relation.target]);
      return source && target ? { ...relation, source, target } : [];
    }),
    partly_superseded_by: existing(today.partly_superseded_by),
    rests_on_superseded: existing(today.rests_on_superseded).filter(
      ({ status }) => status === "superseded",
    ),
  };
  return { day, memory };
}
