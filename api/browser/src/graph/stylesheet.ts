import type { StylesheetJson } from "cytoscape";
import type { Relation } from "../api/types";
import { CAPTION_HEIGHT, CARD_PADDING, CARD_WIDTH, TITLE } from "./cards";
import type { Route } from "./geometry";
import { lookOf } from "./looks";
import { isSymmetric } from "./model";
import type { Palette } from "./palette";

function nodeRules(palette: Palette) {
  return {
    node: {
      shape: "round-rectangle",
      "corner-radius": "7",
      width: CARD_WIDTH,
      height: "data(height)",
      "background-color": palette.surface,
      "border-width": 1,
      "border-color": palette.muted,
      "border-opacity": 0.5,
      label: "data(label)",
      color: palette.text,
      "font-family": palette.font,
      "font-size": TITLE.size,
      "font-weight": TITLE.weight,
      "line-height": TITLE.lineHeight / TITLE.size,
      "text-wrap": "wrap",
      "text-max-width": CARD_WIDTH,
      // Left-aligned in the box: set beside it, then moved back in.
      "text-halign": "right",
      "text-justification": "left",
      "text-margin-x": CARD_PADDING - CARD_WIDTH,
      "text-valign": "center",
      "text-margin-y": 4 - CAPTION_HEIGHT / 2,
      "overlay-opacity": 0,
    },
    "node[caption]": {
      "background-image": "data(caption)",
      "background-width": CARD_WIDTH,
      "background-height": CAPTION_HEIGHT,
      "background-position-y": "100%",
    },
    "node.superseded": {
      "background-color": palette.bg,
      "border-opacity": 0.25,
      color: palette.muted,
    },
    "node.proposed": {
      "border-style": "dashed",
      "border-color": palette.warning,
      "border-opacity": 0.7,
    },
    "node.rejected": {
      "border-style": "dotted",
      "border-color": palette.danger,
      "border-opacity": 1,
      "border-width": 1.5,
    },
    "node.affected": {
      "background-color": palette.accent,
      "background-opacity": 0.14,
      "border-color": palette.accent,
    },
    "node.focus": { "border-width": 2.5, "border-color": palette.accent, "border-opacity": 1 },
    "node.near": { "outline-width": 2, "outline-color": palette.accent, "outline-opacity": 0.7 },
    "node.chosen": { "outline-width": 5, "outline-color": palette.accent, "outline-opacity": 0.3 },
  };
}

function edgeRules(palette: Palette) {
  return {
    edge: {
      "curve-style": "bezier",
      "font-family": palette.font,
      "font-size": 11,
      color: palette.muted,
      "text-background-color": palette.bg,
      "text-background-opacity": 1,
      "text-background-padding": 2,
      "text-events": "yes",
      "overlay-opacity": 0,
    },
    "edge.named, edge.chosen": { label: "data(label)" },
    "edge.pointed, edge.chosen": {
      "underlay-color": palette.accent,
      "underlay-opacity": 0.2,
      "underlay-padding": 5,
      "z-index": 1,
    },
    "edge.aside": { "line-opacity": 0.35 },
    "edge.folded": { visibility: "hidden" },
    "edge.folded.near": { visibility: "visible", "line-opacity": 0.5 },
  };
}

export function stylesheet(palette: Palette): StylesheetJson {
  const rules = {
    core: { "active-bg-opacity": 0 },
    ...nodeRules(palette),
    ...edgeRules(palette),
    ".absent": { display: "none" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style })) as StylesheetJson;
}

export function edgeStyle(edge: Relation, palette: Palette) {
  const { colour, width, dash, head } = lookOf(edge);
  return {
    width,
    "line-color": palette[colour],
    "line-style": dash.length ? "dashed" : "solid",
    ...(dash.length ? { "line-dash-pattern": dash } : {}),
    "arrow-scale": head === "tee" ? 1.4 : 1,
    "source-distance-from-node": head === "tee" ? 4 : 0,
    "target-distance-from-node": head === "tee" ? 4 : 0,
    "target-arrow-shape": head,
    "target-arrow-color": palette[colour],
    "source-arrow-shape": isSymmetric(edge) ? head : "none",
    "source-arrow-color": palette[colour],
  };
}

export function routeStyle({ shape, weights, distances, ports, nameOffset }: Route) {
  const [source, target] = ports.map(({ x, y }) => `${x.toFixed(1)}px ${y.toFixed(1)}px`);
  const points = shape === "curve" ? "control-point" : "segment";
  return {
    "curve-style": shape === "curve" ? "unbundled-bezier" : "round-segments",
    "edge-distances": "node-position",
    "source-endpoint": source,
    "target-endpoint": target,
    [`${points}-weights`]: weights,
    [`${points}-distances`]: distances,
    "segment-radii": 6,
    "text-margin-x": nameOffset?.x ?? 0,
    "text-margin-y": nameOffset?.y ?? 0,
  };
}
