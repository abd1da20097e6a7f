// A memory is drawn as a card: its wrapped title above a line of small print.

import type { Node } from "../api/types";
import { formatDay } from "../ui/dates";
import { standingOf } from "./model";
import type { Palette } from "./palette";

export const CARD_WIDTH = 196;
export const CARD_PADDING = 11;
export const CAPTION_HEIGHT = 24;
export const TITLE = { size: 13, weight: 500, lineHeight: 16, mostLines: 3 };

const TEXT_WIDTH = CARD_WIDTH - 2 * CARD_PADDING;
const MARK_COLOURS = {
  superseded: "text",
  "partly superseded": "warning",
  proposed: "warning",
  rejected: "danger",
} as const;

export interface Card {
  label: string;
  height: number;
}

type Fits = (line: string) => boolean;

function wrapped(title: string, fits: Fits): string[] {
  const lines: string[] = [];
  let line = "";
  // A word too long for a line, such as a path or Chinese text, breaks anywhere.
  const pieces = title.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  for (const piece of pieces) {
    if (!fits(line + piece.trimEnd())) {
      lines.push(line.trim());
      line = "";
    }
    line += piece;
  }
  return [...lines, line.trim()];
}

function cutShort(line: string, fits: Fits): string {
  const signs = [...line];
  while (signs.length && !fits(`${signs.join("")}…`)) signs.pop();
  return `${signs.join("").trimEnd()}…`;
}

export function cardsOf(nodes: Node[], font: string): Map<string, Card> {
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  ruler.font = `${TITLE.weight} ${TITLE.size}px ${font}`;
  const fits = (line: string) => ruler.measureText(line).width <= TEXT_WIDTH;
  return new Map(
    nodes.map(({ id, title }) => {
      const all = wrapped(title.replace(/\s+/g, " ").trim(), fits);
      const lines = all.slice(0, TITLE.mostLines);
      if (all.length > lines.length) lines.push(cutShort(lines.pop() ?? "", fits));
      const height = lines.length * TITLE.lineHeight + CAPTION_HEIGHT + 10;
      return [id, { label: lines.join("\n"), height }];
    }),
  );
}

/** The small print as an image, since a label has one font. None of it is anyone's own text. */
export function captionOf(node: Node, palette: Palette): string {
  const { valid_from, unseen } = node;
  const standing = standingOf(node);
  const mark =
    standing === "current"
      ? ""
      : ` · <tspan font-weight="500" fill="${palette[MARK_COLOURS[standing]]}">${standing}</tspan>`;
  // The longest mark leaves room for the year alone.
  const day = formatDay(valid_from);
  const date = standing === "partly superseded" ? day.split(" ").at(-1) : day;
  const more = `<text x="${CARD_WIDTH - CARD_PADDING + 2}" y="14" text-anchor="end"
    font-weight="600" fill="${palette.accent}">+${unseen}</text>`;
  const image = `<svg xmlns="http://www.w3.org/2000/svg" width="${CARD_WIDTH}"
    height="${CAPTION_HEIGHT}" font-family="${palette.font}" font-size="11" fill="${palette.muted}">
    <text x="${CARD_PADDING}" y="14">${date}${mark}</text>${unseen ? more : ""}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(image)}`;
}
