import type { Relation, RelationType } from "../api/types";
import { isWeak } from "../relations";

export type Colour = "accent" | "danger" | "muted" | "success" | "warning";
type Head = "triangle" | "vee" | "tee" | "none";

/** How a kind of relation is drawn. Any two differ in their line or their ends, not just in colour. */
export interface Look {
  name: string;
  colour: Colour;
  width: number;
  dash: number[];
  head: Head;
  mermaid: string;
}

const LOOKS: Record<RelationType | "SIMILAR", Look> = {
  DEPENDS_ON: {
    name: "depends on",
    colour: "accent",
    width: 1.5,
    dash: [],
    head: "triangle",
    mermaid: "-->",
  },
  SUPERSEDES: {
    name: "supersedes",
    colour: "warning",
    width: 3,
    dash: [9, 4],
    head: "triangle",
    mermaid: "==>",
  },
  CONTRADICTS: {
    name: "contradicts",
    colour: "danger",
    width: 2,
    dash: [],
    head: "tee",
    mermaid: "x--x",
  },
  INFLUENCES: {
    name: "influences",
    colour: "success",
    width: 1.5,
    dash: [5, 4],
    head: "vee",
    mermaid: "-.->",
  },
  RELATED_TO: {
    name: "related to",
    colour: "muted",
    width: 1.25,
    dash: [],
    head: "none",
    mermaid: "---",
  },
  SIMILAR: {
    name: "similar to",
    colour: "muted",
    width: 1.25,
    dash: [2, 4],
    head: "none",
    mermaid: "-.-",
  },
};

/** With more edges than this, the legend alone names them. */
export const MOST_NAMED_EDGES = 12;

export const lookOf = (edge: Relation) => LOOKS[isWeak(edge) ? "SIMILAR" : edge.type];

export const verbOf = (edge: Relation) => `${edge.partial ? "partly " : ""}${lookOf(edge).name}`;

export function looksIn(edges: Relation[]): Look[] {
  const used = new Set(edges.map(lookOf));
  return Object.values(LOOKS).filter((look) => used.has(look));
}

export const SAMPLE = { width: 36, height: 12 };

/** SVG paths of a legend's sample: a line to stroke, and ends to fill. */
export function sampleOf({ head }: Look): { line: string; ends: string } {
  return {
    triangle: { line: "M0 6H27", ends: "M26 1L36 6L26 11Z" },
    vee: { line: "M0 6H30", ends: "M26 1L36 6L26 11L30 6Z" },
    tee: { line: "M0 6H36", ends: "M0 0h3v12h-3ZM33 0h3v12h-3Z" },
    none: { line: "M0 6H36", ends: "" },
  }[head];
}
