import type { Graph, Node, Relation } from "../api/types";

export const endsOf = (edge: Relation) => [edge.source.id, edge.target.id] as const;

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

export const withDependants = (graph: Graph, ids: string[]) =>
  new Set([...ids, ...pathsTo(graph, ids).map((edge) => edge.source.id)]);

/** Joins graphs, recounting each node's unseen neighbours. */
export function merged(graphs: Graph[]): Graph {
  const edges = new Map(graphs.flatMap((graph) => graph.edges).map((edge) => [edge.id, edge]));
  const shown = degrees([...edges.values()]);
  const nodes = new Map<string, Node>();
  for (const graph of graphs) {
    const shownBefore = degrees(graph.edges);
    for (const node of graph.nodes) {
      const unseen = Math.max(0, node.unseen + shownBefore(node.id) - shown(node.id));
      nodes.set(node.id, { ...node, unseen });
    }
  }
  return {
    nodes: [...nodes.values()],
    edges: [...edges.values()],
    truncated: graphs.some((graph) => graph.truncated),
  };
}
