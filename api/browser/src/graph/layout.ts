import cytoscape from "cytoscape";
import dagre from "cytoscape-dagre";
import type { Cluster } from "./backbone";
import { CARD_WIDTH } from "./cards";
import { type Fan, fansOf, routesOf } from "./fans";
import { type Point, pack, plus, type Route, routeOf, type Size } from "./geometry";
import { MOST_NAMED_EDGES } from "./looks";
import { type Box, waysOf } from "./routing";

cytoscape.use(dagre);

const CLUSTER_GAP = 44;

export interface Layout {
  positions: Map<string, Point>;
  routes: Map<string, Route>;
}

const trunkOf = (fan: string) => `${fan} trunk`;

type HeightOf = (id: string) => number;

/** Lays out each cluster alone, then packs them, the largest first, into a width of `room`. */
export function layOut(clusters: Cluster[], heightOf: HeightOf, room: number): Layout {
  const parts = clusters
    .toSorted((a, b) => b.ids.length - a.ids.length)
    .map((cluster) => layOutCluster(cluster, heightOf, room));
  const placed = pack(parts, Math.max(room, ...parts.map((part) => part.width)), CLUSTER_GAP);
  return {
    positions: new Map(
      placed.flatMap((part) =>
        [...part.positions].map(([id, at]) => [id, plus(at, part)] as const),
      ),
    ),
    routes: new Map(placed.flatMap((part) => [...part.routes])),
  };
}

// What a decision rests on stands to its left, so time runs rightwards; downwards if room is short.
function layOutCluster(cluster: Cluster, heightOf: HeightOf, room: number): Layout & Size {
  const fans = fansOf(cluster.edges, heightOf, room);
  const across = layered(cluster, fans, heightOf, "RL");
  if (across.width <= room || fans.length) return across;
  const down = layered(cluster, fans, heightOf, "BT");
  return down.width < across.width ? down : across;
}

/** The cluster with each fan as one large node. */
function skeleton({ ids, edges }: Cluster, fans: Fan[], heightOf: HeightOf) {
  const fanned = new Set(fans.flatMap((fan) => fan.spokes.flatMap((s) => [s.leaf, s.edge.id])));
  const data = [
    ...ids.map((id) => ({ id, width: CARD_WIDTH, height: heightOf(id) })),
    ...fans.map(({ id, width, height }) => ({ id, width, height })),
    ...edges.map(({ id, source, target }) => ({ id, source: source.id, target: target.id })),
    ...fans.map(({ id, hub, side }) => {
      const [source, target] = side > 0 ? [id, hub] : [hub, id];
      return { id: trunkOf(id), source, target, trunk: true };
    }),
  ];
  return cytoscape({
    headless: true,
    styleEnabled: true,
    layout: { name: "preset" },
    style: [{ selector: "node", style: { width: "data(width)", height: "data(height)" } }],
    elements: data.filter(({ id }) => !fanned.has(id)).map((each) => ({ data: each })),
  });
}

function layered(cluster: Cluster, fans: Fan[], heightOf: HeightOf, rankDir: "RL" | "BT") {
  const cy = skeleton(cluster, fans, heightOf);
  const options: dagre.DagreLayoutOptions = {
    name: "dagre",
    rankDir,
    nodeSep: 18,
    rankSep: rankDir === "RL" && cluster.edges.length <= MOST_NAMED_EDGES ? 120 : 72,
    edgeWeight: (edge) => (edge.data("trunk") ? 10 : 1),
    fit: false,
    useDagreEdgeControlPoints: true,
    automaticDagreEdgeStyle: false,
  };
  cy.layout(options).run();

  const { x1, y1, w: width, h: height } = cy.nodes().boundingBox();
  cy.nodes().shift({ x: -x1, y: -y1 });
  const positions = new Map(cy.nodes().map((node) => [node.id(), node.position()] as const));
  const at = (id: string) => positions.get(id) as Point;
  const ways = waysIn(cy, rankDir === "BT");
  const routes = new Map<string, Route>();
  for (const { id, source, target } of cluster.edges) {
    const way = ways.get(id);
    if (way) routes.set(id, routeOf("curve", at(source.id), way, at(target.id)));
  }
  for (const fan of fans) {
    const port = ways.get(trunkOf(fan.id))?.at(fan.side > 0 ? -1 : 0) as Point;
    for (const { leaf, offset } of fan.spokes) positions.set(leaf, plus(at(fan.id), offset));
    for (const [id, route] of routesOf(fan, at(fan.id), at(fan.hub), port)) routes.set(id, route);
  }
  cy.destroy();
  return { positions, routes, width, height };
}

function waysIn(cy: cytoscape.Core, isTransposed: boolean): Map<string, Point[]> {
  const turned = ({ x, y }: Point) => (isTransposed ? { x: y, y: x } : { x, y });
  const boxOf = (node: cytoscape.NodeSingular): Box => {
    const size = turned({ x: node.width(), y: node.height() });
    return { ...turned(node.position()), width: size.x, height: size.y };
  };
  const links = cy.edges().map((edge) => ({
    id: edge.id(),
    source: boxOf(edge.source()),
    target: boxOf(edge.target()),
    distances: edge.scratch("controlPointDistances").map((d: number) => (isTransposed ? -d : d)),
  }));
  const ways = waysOf(cy.nodes().map(boxOf), links);
  return new Map([...ways].map(([id, way]) => [id, way.map(turned)]));
}
