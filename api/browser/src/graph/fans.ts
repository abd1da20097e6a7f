// A hub's many leaves stand in columns along one trunk, like a fishbone, so that no line crosses a box.

import type { Relation } from "../api/types";
import { CARD_WIDTH } from "./cards";
import { type Point, plus, type Route, routeOf, type Size } from "./geometry";
import { lookOf } from "./looks";
import { degrees, endsOf, groupBy, isSymmetric } from "./model";

const FEWEST_LEAVES = 8;
const GUTTER = 36;
const ROW_GAP = 10;
const TRUNK_GAP = 14;
const PITCH = CARD_WIDTH + GUTTER;

interface Spoke {
  edge: Relation;
  hub: string;
  leaf: string;
  /** 1 if the leaf stands to the right of the hub, -1 if to its left. */
  side: number;
}

export interface Fan extends Size {
  id: string;
  hub: string;
  side: number;
  /** Each `offset` is from the fan's centre, through which the trunk runs. */
  spokes: (Spoke & { offset: Point })[];
}

type HeightOf = (id: string) => number;

export function fansOf(edges: Relation[], heightOf: HeightOf, room: number): Fan[] {
  const degree = degrees(edges);
  const pairs = groupBy(edges, (edge) => endsOf(edge).toSorted().join());
  const spokes = [...pairs.values()].flatMap(([edge, ...others]): Spoke[] => {
    if (!edge || others.length) return [];
    const [source, target] = endsOf(edge);
    if (degree(source) === 1) return [{ edge, hub: target, leaf: source, side: 1 }];
    if (degree(target) > 1) return [];
    return [{ edge, hub: source, leaf: target, side: isSymmetric(edge) ? 1 : -1 }];
  });
  const titleOf = ({ edge, leaf }: Spoke) =>
    (edge.source.id === leaf ? edge.source : edge.target).title;
  spokes.sort((a, b) => titleOf(a).localeCompare(titleOf(b), "en", { numeric: true }));
  const groups = groupBy(spokes, ({ hub, side, edge }) => `${hub} ${side} ${lookOf(edge).name}`);
  return [...groups].flatMap(([id, group]) => {
    const [first] = group;
    if (!first || group.length < FEWEST_LEAVES) return [];
    return { id, hub: first.hub, side: first.side, ...inColumns(group, heightOf, room) };
  });
}

function inColumns(group: Spoke[], heightOf: HeightOf, room: number) {
  const fitting = Math.floor(room / PITCH) - 1;
  const wanted = Math.max(1, Math.min(fitting, Math.ceil(Math.sqrt(group.length / 2.5))));
  const half = Math.ceil(group.length / wanted / 2);
  const width = Math.ceil(group.length / half / 2) * PITCH;
  const spokes: Fan["spokes"] = [];
  let reach = 0;
  for (let stack = 0; stack * half < group.length; stack++) {
    const members = group.slice(stack * half, (stack + 1) * half);
    const direction = stack % 2 === 0 ? -1 : 1;
    const x = Math.floor(stack / 2) * PITCH + GUTTER + CARD_WIDTH / 2 - width / 2;
    let distance = TRUNK_GAP;
    for (const spoke of direction < 0 ? members.toReversed() : members) {
      const y = direction * (distance + heightOf(spoke.leaf) / 2);
      spokes.push({ ...spoke, offset: { x: x * spoke.side, y } });
      distance += heightOf(spoke.leaf) + ROW_GAP;
    }
    reach = Math.max(reach, distance - ROW_GAP);
  }
  return { spokes, width, height: 2 * reach };
}

/** Leads each leaf's edge into its gutter, along that to the trunk, and along that to the port. */
export function routesOf(fan: Fan, centre: Point, hub: Point, port: Point): [string, Route][] {
  const mouth = centre.x - (fan.side * (fan.width + GUTTER)) / 2;
  const isLevel = Math.abs(port.y - centre.y) < 1;
  const bend = isLevel
    ? []
    : [
        { x: mouth, y: centre.y },
        { x: mouth, y: port.y },
      ];
  return fan.spokes.map(({ edge, leaf, offset }) => {
    const card = plus(centre, offset);
    const rim = card.x - (fan.side * CARD_WIDTH) / 2;
    const x = rim - fan.side * GUTTER * 0.7;
    const way = [{ x: rim, y: card.y }, { x, y: card.y }, { x, y: centre.y }, ...bend, port];
    const route =
      edge.source.id === leaf
        ? routeOf("elbows", card, way, hub)
        : routeOf("elbows", hub, way.toReversed(), card);
    return [edge.id, route];
  });
}
