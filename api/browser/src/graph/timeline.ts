// Days are YYYY-MM-DD in UTC, so they compare as text and a link means the same everywhere.

import type { Graph, Node } from "../api/types";
import { counted } from "../ui/counted";
import { isUndated } from "../ui/dates";
import { endsOf, withUnseen } from "./model";

const dayOf = (timestamp: string) => new Date(timestamp).toISOString().slice(0, 10);

export const isDay = (text: string) => !Number.isNaN(Date.parse(text)) && dayOf(text) === text;

/** The days on which something in the graph began or ceased to hold, in order. */
export function turningDays(graph: Graph): string[] {
  const moments = graph.nodes
    .flatMap((node) => [node.valid_from, node.valid_to, node.partly_superseded_from])
    .filter((each) => each !== null);
  return [...new Set(moments.filter((each) => !isUndated(each)).map(dayOf))].sort();
}

function nodeOn(node: Node, day: string): Node {
  // What was retired on an unknown day still held on the day it was written.
  const isFirstDay = node.status === "superseded" && dayOf(node.valid_from) === day;
  const endsLater = node.valid_to === null ? isFirstDay : dayOf(node.valid_to) > day;
  const status = node.stated_status === "superseded" ? "current" : node.stated_status;
  const amended = node.partly_superseded_from;
  return {
    ...withUnseen(node, (_, from) => dayOf(from) <= day),
    ...(endsLater && { status, valid_to: null }),
    partly_superseded_from: amended && dayOf(amended) <= day ? amended : null,
  };
}

/** The graph as it held at the end of the day. */
export function graphOn(graph: Graph, day: string | null): Graph {
  if (day === null) return graph;
  const nodes = graph.nodes.filter((node) => dayOf(node.valid_from) <= day);
  const ids = new Set(nodes.map((node) => node.id));
  return {
    ...graph,
    nodes: nodes.map((node) => nodeOn(node, day)),
    edges: graph.edges.filter((edge) => endsOf(edge).every((id) => ids.has(id))),
  };
}

/** What the graph of an earlier day may have wrong, for want of a date. */
export function doubtsAbout({ nodes }: Graph): string[] {
  const undated = nodes.filter((node) => isUndated(node.valid_from)).length;
  const unended = nodes.filter((node) => node.status === "superseded" && !node.valid_to).length;
  const memories = (count: number, one: string, many: string) =>
    counted(count, `memory ${one}`, `memories ${many}`);
  return [
    undated && `${memories(undated, "is", "are")} undated, and may not have existed yet.`,
    unended && `${memories(unended, "was", "were")} superseded on an unknown day, perhaps later.`,
  ].filter((each) => each !== 0);
}
