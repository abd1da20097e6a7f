import type { Graph, Node, Relation } from "../api/types";

export const endsOf = (edge: Relation) => [edge.source.id, edge.target.id] as const;

/** The same for both directions. */
export const pairOf = (one: string, other: string) => [one, other].sort().join();

export const isSymmetric = ({ type }: Relation) => type === "RELATED_TO" || type === "CONTRADICTS";

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Returns a function that counts a node's distinct neighbours over these edges. */
export function degrees(edges: Relation[]): (id: string) => number {
  const neighbours = new Map<string, Set<string>>();
  for (const [source, target] of edges.map(endsOf)) {
    neighbours.set(source, (neighbours.get(source) ?? new Set<string>()).add(target));
    neighbours.set(target, (neighbours.get(target) ?? new Set<string>()).add(source));
  }
  return (id) => neighbours.get(id)?.size ?? 0;
}

/** The shortest DEPENDS_ON paths to these memories: one relation for each that rests on them. */
export function pathsTo(graph: Graph, ids: string[]): Relation[] {
  const dependencies = graph.edges.filter((edge) => edge.type === "DEPENDS_ON");
  const incoming = groupBy(dependencies, (edge) => edge.target.id);
  const found = new Set(ids);
  const paths: Relation[] = [];
  for (const id of found) {
    for (const edge of incoming.get(id) ?? []) {
      if (!found.has(edge.source.id)) paths.push(edge);
      found.add(edge.source.id);
    }
  }
  return paths;
}

export const isRetired = ({ status }: Node) => status === "superseded" || status === "rejected";

/** Its status in words. */
export const standingOf = ({ status, partly_superseded_from }: Node) =>
  status === "current" && partly_superseded_from ? "partly superseded" : status;

/** All that rests on these memories, directly or not. A retired one still passes that on. */
export function dependantsOf(graph: Graph, ids: string[]): Node[] {
  const found = new Set(pathsTo(graph, ids).map((edge) => edge.source.id));
  return graph.nodes.filter((node) => found.has(node.id));
}

/** The node with only those of its unseen neighbours that pass the test. */
export function withUnseen(node: Node, counts: (id: string, from: string) => boolean): Node {
  const kept = Object.entries(node.unseen_from).filter(([id, from]) => counts(id, from));
  return { ...node, unseen: kept.length, unseen_from: Object.fromEntries(kept) };
}

/** Joins graphs. A neighbour is no longer unseen once any of them has a relation to it. */
export function merged(graphs: Graph[]): Graph {
  const byId = <T extends { id: string }>(all: T[]) => [
    ...new Map(all.map((each) => [each.id, each])).values(),
  ];
  const edges = byId(graphs.flatMap((graph) => graph.edges));
  const joined = new Set(edges.map((edge) => pairOf(...endsOf(edge))));
  return {
    nodes: byId(graphs.flatMap((graph) => graph.nodes)).map((node) =>
      withUnseen(node, (id) => !joined.has(pairOf(node.id, id))),
    ),
    edges,
    truncated: graphs.some((graph) => graph.truncated),
  };
}
