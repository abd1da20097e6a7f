export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** An edge's way as Cytoscape takes it: along and off the line between its nodes' centres. */
export interface Route {
  shape: "curve" | "elbows";
  weights: number[];
  distances: number[];
  /** Where it meets each node, from that node's centre. */
  ports: [Point, Point];
  /** How far its name stands from its middle. */
  nameOffset?: Point;
}

export const plus = (a: Point, b: Point): Point => ({ x: a.x + b.x, y: a.y + b.y });
export const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });

/** `way` leads from a port of the source to one of the target. */
export function routeOf(shape: Route["shape"], source: Point, way: Point[], target: Point): Route {
  const line = minus(target, source);
  const length = Math.hypot(line.x, line.y);
  const offsets = way.slice(1, -1).map((point) => minus(point, source));
  return {
    shape,
    weights: offsets.map(({ x, y }) => (x * line.x + y * line.y) / length ** 2),
    distances: offsets.map(({ x, y }) => (y * line.x - x * line.y) / length),
    ports: [minus(way[0] ?? source, source), minus(way.at(-1) ?? target, target)],
  };
}

/** Gives each box, in order, the highest free corner within the width. */
export function pack<T extends Size>(boxes: T[], width: number, gap: number): (T & Point)[] {
  const placed: (T & Point)[] = [];
  for (const box of boxes) {
    const lefts = [0, ...placed.map((other) => other.x + other.width + gap)];
    const corners = lefts
      .filter((x) => x === 0 || x + box.width <= width)
      .map((x) => {
        const above = placed.filter((o) => o.x < x + box.width + gap && x < o.x + o.width + gap);
        return { x, y: Math.max(0, ...above.map((other) => other.y + other.height + gap)) };
      });
    const best = corners.reduce((a, b) => (b.y < a.y || (b.y === a.y && b.x < a.x) ? b : a));
    placed.push({ ...box, ...best });
  }
  return placed;
}
