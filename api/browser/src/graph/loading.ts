import { api } from "../api/client";
import type { Graph } from "../api/types";
import type { Query } from "../query";
import { merged } from "./model";
import type { GraphState } from "./state";

/** Loads the focus's neighbourhood or else the namespace's map, with all that was opened in it. */
export async function loadGraph(
  namespace: string,
  focus: string | undefined,
  { expand, impact, weak, nodes }: GraphState,
  signal: AbortSignal,
): Promise<Graph> {
  const load = (subject: Query) =>
    api.get<Graph>("v1/graph", { ...subject, weak, limit: nodes }, signal);
  if (focus) return load({ memory: [focus, ...expand], impact });
  if (expand.length + impact.length === 0) return load({ namespace });
  return merged(await Promise.all([load({ namespace }), load({ memory: expand, impact })]));
}
