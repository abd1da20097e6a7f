import cytoscape from "cytoscape";
import dagre from "cytoscape-dagre";
import type { Relation } from "../api/types";
import type { Cluster } from "./backbone";
import { CARD_WIDTH } from "./cards";
import { type Fan, fansOf, gutterIn, unfold } from "./fans";
import { type Point, pack, plus, type Route, routeOf, type Size } from "./geometry";
import { lookOf, MOST_NAMED_EDGES } from "./looks";
import { endsOf, groupBy, pairOf } from "./model";
import { type Box, waysOf } from "./routing";

cytoscape.use(dagre);

const CLUSTER_GAP = 44;
const RANK_GAP = 72;
const ROOM_FOR_A_NAME = 120;
const NAME: Size = { width: 96, height: 18 };

export interface Layout {
  positions: Map<string, Point>;
  routes: Map<string, Route>;
}

const trunkOf = ({ kind, hub, side, columns }: Fan) =>
  columns.map(({ id }, index) => {
    const inner = columns[index - 1]?.id ?? hub;
    const [source, target] = side > 0 ? [id, inner] : [inner, id];
    return { id: `${id} trunk`, kind, source, target };
  });

const mean = (values: number[]) => values.reduce((sum, each) => sum + each) / values.length;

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
  if (fans.length) return layered(cluster, fans, heightOf, "RL", gutterIn(room));
  const gap = cluster.edges.length <= MOST_NAMED_EDGES ? ROOM_FOR_A_NAME : RANK_GAP;
  const across = layered(cluster, [], heightOf, "RL", gap);
  if (across.width <= room) return across;
  const down = layered(cluster, [], heightOf, "BT", RANK_GAP);
  return down.width < across.width ? down : across;
}

/** The cluster with each column of a fan as one tall node. */
function skeleton({ ids, edges }: Cluster, fans: Fan[], heightOf: HeightOf) {
  const columns = fans.flatMap((fan) => fan.columns);
  const fanned = new Set(columns.flatMap((c) => c.spokes.flatMap((s) => [s.leaf, s.edge.id])));
  const data = [
    ...ids.map((id) => ({ id, height: heightOf(id) })),
    ...columns.map(({ id, height }) => ({ id, height })),
    ...edges.map((edge) => ({
      id: edge.id,
      kind: lookOf(edge).name,
      source: edge.source.id,
      target: edge.target.id,
    })),
    ...fans.flatMap(trunkOf),
  ];
  return cytoscape({
    headless: true,
    styleEnabled: true,
    layout: { name: "preset" },
    style: [{ selector: "node", style: { width: CARD_WIDTH, height: "data(height)" } }],
    elements: data.filter(({ id }) => !fanned.has(id)).map((each) => ({ data: each })),
  });
}

function layered(
  cluster: Cluster,
  fans: Fan[],
  heightOf: HeightOf,
  rankDir: "RL" | "BT",
  rankSep: number,
) {
  const cy = skeleton(cluster, fans, heightOf);
  const options: dagre.DagreLayoutOptions = {
    name: "dagre",
    rankDir,
    nodeSep: 18,
    // A name would otherwise be half hidden by the card that its edge passes.
    edgeSep: rankDir === "BT" && cluster.edges.length <= MOST_NAMED_EDGES ? NAME.width : 20,
    rankSep,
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
  const offsets = nameOffsets(cluster.edges, ways, rankDir === "BT");
  for (const { id, source, target } of cluster.edges) {
    const way = ways.get(id);
    const route = way && routeOf("curve", at(source.id), way, at(target.id));
    if (route) routes.set(id, { ...route, nameOffset: offsets.get(id) });
  }
  for (const fan of fans) {
    const port = ways.get(trunkOf(fan)[0]?.id ?? "")?.at(fan.side > 0 ? -1 : 0) as Point;
    for (const { leaf, position, edge, route } of unfold(fan, at, port)) {
      positions.set(leaf, position);
      routes.set(edge.id, route);
    }
  }
  cy.destroy();
  return { positions, routes, width, height };
}

/** The names of the edges between one pair move apart, as far as they must. */
function nameOffsets(edges: Relation[], ways: Map<string, Point[]>, isTransposed: boolean) {
  const [axis, room] = isTransposed ? (["x", NAME.width] as const) : (["y", NAME.height] as const);
  const middleOf = (way: Point[] = []) =>
    mean([Math.floor, Math.ceil].map((round) => way[round((way.length - 1) / 2)]?.[axis] ?? 0));
  const offsets = new Map<string, Point>();
  for (const parallel of groupBy(edges, (edge) => pairOf(...endsOf(edge))).values()) {
    const names = parallel.map(({ id }) => ({ id, at: middleOf(ways.get(id)) }));
    const centre = mean(names.map(({ at }) => at));
    for (const [index, { id, at }] of names.sort((a, b) => a.at - b.at).entries()) {
      const lane = index - (names.length - 1) / 2;
      const lacking = centre + lane * room - at;
      if (lacking * lane > 0) offsets.set(id, { x: 0, y: 0, [axis]: lacking });
    }
  }
  return offsets;
}

function waysIn(cy: cytoscape.Core, isTransposed: boolean): Map<string, Point[]> {
  const turned = ({ x, y }: Point) => (isTransposed ? { x: y, y: x } : { x, y });
  const boxOf = (node: cytoscape.NodeSingular): Box => {
    const size = turned({ x: node.width(), y: node.height() });
    return { ...turned(node.position()), width: size.x, height: size.y };
  };
  const links = cy.edges().map((edge) => ({
    id: edge.id(),
    kind: edge.data("kind"),
    source: boxOf(edge.source()),
    target: boxOf(edge.target()),
    distances: edge.scratch("controlPointDistances").map((d: number) => (isTransposed ? -d : d)),
  }));
  const ways = waysOf(cy.nodes().map(boxOf), links);
  return new Map([...ways].map(([id, way]) => [id, way.map(turned)]));
}
