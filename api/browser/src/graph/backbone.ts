// What keeps a dense graph from becoming a hairball: only its backbone is always drawn.

import type { Graph, Relation } from "../api/types";
import { isWeak } from "../relations";
import { degrees, endsOf, groupBy, pairOf, pathsTo } from "./model";

/** A cluster with more cross-links than this shows them only for the memory pointed at. */
const MOST_CROSS_LINKS = 5;

/** RELATED_TO joins no clusters into one larger than this. */
const LARGEST_LOOSE_CLUSTER = 10;

export interface Cluster {
  ids: string[];
  edges: Relation[];
}

export interface Backbone {
  clusters: Cluster[];
  /** The ids of the relations left out. */
  folded: Set<string>;
}

class Partition {
  private readonly parents = new Map<string, string>();
  private readonly sizes = new Map<string, number>();

  rootOf(id: string): string {
    const parent = this.parents.get(id);
    return parent === undefined ? id : this.rootOf(parent);
  }

  sizeOf(id: string): number {
    return this.sizes.get(this.rootOf(id)) ?? 1;
  }

  /** Returns false if the two were together already. */
  join(one: string, other: string): boolean {
    const [from, to] = [this.rootOf(one), this.rootOf(other)];
    if (from === to) return false;
    this.sizes.set(to, this.sizeOf(from) + this.sizeOf(to));
    this.parents.set(from, to);
    return true;
  }
}

/** Keeps a spanning forest of the strongest relations, and all that must never be missed. */
export function backboneOf(graph: Graph, focus: string | undefined, opened: string[]): Backbone {
  const degree = degrees(graph.edges);
  const isVital = (edge: Relation) =>
    edge.type === "SUPERSEDES" ||
    edge.type === "CONTRADICTS" ||
    endsOf(edge).some((id) => id === focus);
  const paths = new Set(pathsTo(graph, opened));
  const isOpened = (edge: Relation) =>
    paths.has(edge) || endsOf(edge).some((id) => opened.includes(id));
  const strength = (edge: Relation) =>
    isWeak(edge) ? edge.confidence : 1 + Math.max(...endsOf(edge).map(degree));
  const ranked = graph.edges.toSorted(
    (a, b) =>
      Number(isVital(b)) - Number(isVital(a)) ||
      Number(isWeak(a)) - Number(isWeak(b)) ||
      Number(isOpened(b)) - Number(isOpened(a)) ||
      Number(a.type === "RELATED_TO") - Number(b.type === "RELATED_TO") ||
      strength(b) - strength(a) ||
      a.id.localeCompare(b.id),
  );

  const partition = new Partition();
  const folded = new Set<string>();
  const crossLinks: Relation[] = [];
  const joined = new Set<string>();
  for (const edge of ranked) {
    // Folded, a pair's second relation would get no lane of its own, and unfold over the first.
    const pair = pairOf(...endsOf(edge));
    if (joined.has(pair)) continue;
    const [one, other] = [partition.sizeOf(edge.source.id), partition.sizeOf(edge.target.id)];
    const sprawls = Math.min(one, other) > 1 && one + other > LARGEST_LOOSE_CLUSTER;
    if (edge.type === "RELATED_TO" && !isVital(edge) && sprawls) folded.add(edge.id);
    else if (!partition.join(...endsOf(edge)) && !isVital(edge)) crossLinks.push(edge);
    else joined.add(pair);
  }
  const byCluster = (edges: Relation[]) => groupBy(edges, (e) => partition.rootOf(e.source.id));
  for (const edge of [...byCluster(crossLinks).values()].flatMap(tooMany)) folded.add(edge.id);
  const drawn = byCluster(ranked.filter((edge) => !folded.has(edge.id)));
  const members = groupBy(
    graph.nodes.map((node) => node.id),
    (id) => partition.rootOf(id),
  );
  const clusters = [...members].map(([root, ids]) => ({ ids, edges: drawn.get(root) ?? [] }));
  return { clusters, folded };
}

function tooMany(crossLinks: Relation[]): Relation[] {
  if (crossLinks.length <= MOST_CROSS_LINKS) return [];
  const weak = crossLinks.filter(isWeak);
  return crossLinks.length - weak.length <= MOST_CROSS_LINKS ? weak : crossLinks;
}
