import type { Relation } from "../api/types";
import { looksIn, SAMPLE, sampleOf } from "./looks";
import type { Palette } from "./palette";

const MARGIN = 24;
const LEGEND_HEIGHT = 36;
const ENTRY_WIDTH = 130;
const LETTER_WIDTH = 7;

/** Sets a picture of the graph above its legend and a note, so that it can stand alone. */
export async function withLegend(
  picture: Blob,
  scale: number,
  edges: Relation[],
  note: string,
  palette: Palette,
): Promise<Blob> {
  const image = await createImageBitmap(picture);
  const looks = looksIn(edges);
  const [width, height] = [image.width / scale, image.height / scale];
  const canvas = new OffscreenCanvas(
    (Math.max(width, looks.length * ENTRY_WIDTH + note.length * LETTER_WIDTH) + 2 * MARGIN) * scale,
    (height + LEGEND_HEIGHT + 2 * MARGIN) * scale,
  );
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = palette.bg;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, Math.round(MARGIN * scale), Math.round(MARGIN * scale));

  pen.scale(scale, scale);
  pen.translate(MARGIN, MARGIN + height + LEGEND_HEIGHT - SAMPLE.height);
  pen.font = `12px ${palette.font}`;
  pen.textBaseline = "middle";
  for (const look of looks) {
    const { line, ends } = sampleOf(look);
    pen.strokeStyle = pen.fillStyle = palette[look.colour];
    pen.lineWidth = look.width;
    pen.setLineDash(look.dash);
    pen.stroke(new Path2D(line));
    pen.fill(new Path2D(ends));
    pen.fillStyle = palette.muted;
    pen.fillText(look.name, SAMPLE.width + 8, SAMPLE.height / 2);
    pen.translate(ENTRY_WIDTH, 0);
  }
  pen.fillStyle = palette.text;
  pen.fillText(note, 0, SAMPLE.height / 2);
  return canvas.convertToBlob();
}
