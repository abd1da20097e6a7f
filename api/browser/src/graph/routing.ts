// Edges leave and enter boxes by their sides, and bend only in the gutters between ranks.
// Here ranks follow one another along x; the layout transposes a graph that runs downwards.

import type { Point, Size } from "./geometry";
import { groupBy } from "./model";

const PORT_GAP = 24;
const CORNERS = 8;
const MOST_OWN_PORTS = 3;

export type Box = Point & Size;

export interface Link {
  id: string;
  /** Links of one kind may share a port. */
  kind: string;
  source: Box;
  target: Box;
  /** How far off the straight line dagre has it pass: in a gutter, a rank, a gutter, and so on. */
  distances: number[];
}

/** A level run across one rank. */
interface Run {
  x: number;
  y: number;
  reach: number;
}

/** Returns each link's way: its port at the source, its control points, its port at the target. */
export function waysOf(boxes: Box[], links: Link[]): Map<string, Point[]> {
  const ranks = [...groupBy(boxes, (box) => box.x.toFixed()).values()].map((rank) => ({
    x: rank[0]?.x ?? 0,
    reach: Math.max(...rank.map((box) => box.width / 2)),
  }));
  const routed = links.map((link) => ({ link, runs: runsOf(link, ranks) }));
  spreadPorts(routed);
  return new Map(routed.map(({ link, runs }) => [link.id, wayAlong(link, runs)]));
}

function runsOf({ source, target, distances }: Link, ranks: Omit<Run, "y">[]): Run[] {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const passed = ranks
    .filter(({ x }) => x > Math.min(source.x, target.x) - 1 && x < Math.max(source.x, target.x) + 1)
    .sort((a, b) => (a.x - b.x) * dx);
  return passed.map((rank, index) => {
    const distance = distances[2 * index - 1] ?? 0;
    return {
      ...rank,
      y: source.y + (distance * Math.hypot(dx, dy) + (rank.x - source.x) * dy) / dx,
    };
  });
}

/** Spreads the ports over each side of a box, in the order in which their links head off. */
function spreadPorts(routed: { link: Link; runs: Run[] }[]): void {
  const ends = routed.flatMap(({ link: { id, kind, source, target }, runs }) => [
    { id, kind: `${kind} out`, box: source, run: runs[0] as Run, next: { ...(runs[1] as Run) } },
    {
      id,
      kind: `${kind} in`,
      box: target,
      run: runs.at(-1) as Run,
      next: { ...(runs.at(-2) as Run) },
    },
  ]);
  const sides = groupBy(ends, ({ box, next }) => `${box.x} ${box.y} ${next.x > box.x}`);
  for (const side of sides.values()) {
    // Rounded, so that links between one pair keep one order at both ends, and do not cross.
    side.sort((a, b) => Math.round(a.next.y - b.next.y));
    const ports = groupBy(side, (end) => (side.length > MOST_OWN_PORTS ? end.kind : end.id));
    for (const [index, sharing] of [...ports.values()].entries()) {
      for (const { box, run } of sharing) {
        const gap = Math.min(PORT_GAP, (box.height - CORNERS) / ports.size);
        run.y = box.y + (index - (ports.size - 1) / 2) * gap;
      }
    }
  }
}

function wayAlong({ source, target }: Link, runs: Run[]): Point[] {
  const heading = Math.sign(target.x - source.x);
  const way = runs.slice(1).flatMap((to, index) => {
    const from = runs[index] as Run;
    const [start, end] = [from.x + heading * from.reach, to.x - heading * to.reach];
    const lead = (end - start) * 0.35;
    return [
      { x: start, y: from.y },
      { x: start + lead, y: from.y },
      { x: end - lead, y: to.y },
      { x: end, y: to.y },
    ];
  });
  const [first, last] = [way[0] as Point, way.at(-1) as Point];
  const leaving = { x: source.x + (heading * source.width) / 2, y: first.y };
  const entering = { x: target.x - (heading * target.width) / 2, y: last.y };
  const between = way.filter(
    ({ x }) => Math.abs(x - leaving.x) > 1 && Math.abs(x - entering.x) > 1,
  );
  return [leaving, ...between, entering];
}
