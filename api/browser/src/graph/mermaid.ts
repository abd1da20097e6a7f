import type { Graph, Node } from "../api/types";
import { lookOf, verbOf } from "./looks";
import { standingOf } from "./model";

const CLASSES = {
  focus: "stroke-width:3px",
  superseded: "opacity:0.55",
  proposed: "stroke-dasharray:6 4",
  rejected: "stroke-dasharray:2 3",
};

// Even between quotes, Mermaid reads HTML, Markdown, maths, icons and its own `direction TB`.
const SYNTAX = /[^\p{L}\p{M}\p{N} ,]|(?<=direction) /giu;
const INNER_HYPHEN = /(?<=\p{L})#45;/gu;

function asText(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.replace(SYNTAX, (sign) => `#${sign.codePointAt(0)};`).replace(INNER_HYPHEN, "-");
}

function labelOf(node: Node): string {
  const standing = standingOf(node);
  return `${asText(node.title) || " "}${standing === "current" ? "" : ` (${standing})`}`;
}

export function toMermaid(graph: Graph, focus: string | undefined, note: string): string {
  const names = new Map(graph.nodes.map((node, index) => [node.id, `m${index + 1}`]));
  const nodes = graph.nodes.map((node) => `${names.get(node.id)}["${labelOf(node)}"]`);
  const edges = graph.edges.map((edge) => {
    const arrow = `${lookOf(edge).mermaid}|${verbOf(edge)}|`;
    return `${names.get(edge.source.id)} ${arrow} ${names.get(edge.target.id)}`;
  });
  const classes = Object.entries(CLASSES).flatMap(([name, style]) => {
    const members = graph.nodes
      .filter((node) => (name === "focus" ? node.id === focus : node.status === name))
      .map((node) => names.get(node.id));
    return members.length ? [`classDef ${name} ${style}`, `class ${members.join()} ${name}`] : [];
  });
  const heading = note && `---\ntitle: ${note}\n---\n`;
  return `${heading}${["flowchart RL", ...nodes, ...edges, ...classes].join("\n  ")}\n`;
}
