// A hub's many leaves stand in columns along one trunk, like a fishbone, so that no line crosses a box.

import type { Relation } from "../api/types";
import { CARD_WIDTH } from "./cards";
import { type Point, plus, type Route, routeOf } from "./geometry";
import { lookOf } from "./looks";
import { degrees, endsOf, groupBy, isSymmetric, pairOf } from "./model";

const FEWEST_LEAVES = 7;
const ROW_GAP = 10;
const TRUNK_GAP = 14;

// Each kind of trunk runs at its own distance from the boxes, so two in one gutter stay apart.
const STUBS = { DEPENDS_ON: 26, RELATED_TO: 16, INFLUENCES: 21, SUPERSEDES: 31, CONTRADICTS: 36 };

/** The gap between the ranks of a cluster that has fans. */
export const gutterIn = (room: number) => (room < 900 ? 56 : 76);

interface Spoke {
  edge: Relation;
  hub: string;
  leaf: string;
  /** 1 if the leaf stands to the right of the hub, -1 if to its left. */
  side: number;
}

/** The trunk runs through a column's centre, and each leaf is `offset` above or below it. */
interface Column {
  id: string;
  height: number;
  spokes: (Spoke & { offset: number })[];
}

export interface Fan {
  kind: string;
  stub: number;
  hub: string;
  side: number;
  /** From the hub outwards. */
  columns: Column[];
}

type HeightOf = (id: string) => number;

export function fansOf(edges: Relation[], heightOf: HeightOf, room: number): Fan[] {
  const degree = degrees(edges);
  const pairs = groupBy(edges, (edge) => pairOf(...endsOf(edge)));
  const spokes = [...pairs.values()].flatMap(([edge, ...others]): Spoke[] => {
    if (!edge || others.length) return [];
    const [source, target] = endsOf(edge);
    // Dependants stand to the right, so leaves without a direction take the left.
    const side = isSymmetric(edge) ? -1 : 1;
    if (degree(source) === 1) return [{ edge, hub: target, leaf: source, side }];
    return degree(target) === 1 ? [{ edge, hub: source, leaf: target, side: -1 }] : [];
  });
  const titleOf = ({ edge, leaf }: Spoke) =>
    (edge.source.id === leaf ? edge.source : edge.target).title;
  spokes.sort((a, b) => titleOf(a).localeCompare(titleOf(b), "en", { numeric: true }));
  const groups = groupBy(spokes, ({ hub, side, edge }) => `${hub} ${side} ${lookOf(edge).name}`);
  return [...groups].flatMap(([id, group]) => {
    const [first] = group;
    if (!first || group.length < FEWEST_LEAVES) return [];
    const fitting = Math.max(1, Math.floor(room / (CARD_WIDTH + gutterIn(room))) - 1);
    const wanted = Math.min(fitting, Math.ceil(Math.sqrt(group.length / 2.5)));
    const rows = Math.ceil(group.length / wanted);
    const columns = Array.from({ length: Math.ceil(group.length / rows) }, (_, index) =>
      columnOf(`${id} ${index}`, group.slice(index * rows, (index + 1) * rows), heightOf),
    );
    return {
      kind: lookOf(first.edge).name,
      stub: STUBS[first.edge.type],
      hub: first.hub,
      side: first.side,
      columns,
    };
  });
}

function columnOf(id: string, members: Spoke[], heightOf: HeightOf): Column {
  const half = Math.ceil(members.length / 2);
  const halves = [
    { stack: members.slice(0, half).toReversed(), direction: -1 },
    { stack: members.slice(half), direction: 1 },
  ];
  const column: Column = { id, height: 0, spokes: [] };
  for (const { stack, direction } of halves) {
    let distance = TRUNK_GAP;
    for (const spoke of stack) {
      column.spokes.push({ ...spoke, offset: direction * (distance + heightOf(spoke.leaf) / 2) });
      distance += heightOf(spoke.leaf) + ROW_GAP;
    }
    column.height = Math.max(column.height, 2 * (distance - ROW_GAP));
  }
  return column;
}

/** Places each leaf, and leads its edge into the gutter, to the trunk, and on to the hub's port. */
export function unfold(fan: Fan, at: (id: string) => Point, port: Point) {
  const hub = at(fan.hub);
  let trunk = [port];
  return fan.columns.flatMap(({ id, spokes }) => {
    const centre = at(id);
    const rim = centre.x - (fan.side * CARD_WIDTH) / 2;
    const x = rim - fan.side * fan.stub;
    const level = trunk[0]?.y ?? centre.y;
    const onward = [{ x, y: level }, ...trunk];
    if (Math.abs(level - centre.y) > 1) trunk = [{ x, y: centre.y }, ...onward];
    return spokes.map(({ edge, leaf, offset }) => {
      const position = plus(centre, { x: 0, y: offset });
      const way = [{ x: rim, y: position.y }, { x, y: position.y }, ...onward];
      const route: Route =
        edge.source.id === leaf
          ? routeOf("elbows", position, way, hub)
          : routeOf("elbows", hub, way.toReversed(), position);
      return { leaf, position, edge, route };
    });
  });
}
