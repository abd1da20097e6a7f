import type { CollectionReturnValue, Core } from "cytoscape";

/** A view never opens smaller than this. What does not fit then is a drag away. */
export const READABLE_ZOOM = 0.8;
export const MARGIN = 28;

const clamp = (value: number, least: number, most: number) =>
  Math.min(most, Math.max(least, value));

/** The pan along one axis that centres `wanted`, without leaving room empty on one side. */
function panTo(wanted: number, start: number, end: number, room: number): number {
  if (end - start <= room - 2 * MARGIN) return (room - start - end) / 2;
  return clamp(room / 2 - wanted, room - MARGIN - end, MARGIN - start);
}

export class Viewport {
  private height = 0;

  constructor(
    private readonly cy: Core,
    private readonly container: HTMLElement,
  ) {
    cy.on("viewport resize", () => this.noteOverflow());
  }

  /** Sizes the canvas to the graph. */
  resize({ mayShrink }: { mayShrink: boolean }): void {
    if (this.cards().empty()) return;
    const { w, h } = this.bounds();
    const zoom = clamp((this.container.clientWidth - 2 * MARGIN) / w, READABLE_ZOOM, 1);
    this.height = Math.max(mayShrink ? 0 : this.height, Math.ceil(h * zoom + 2 * MARGIN));
    this.container.style.setProperty("--graph-height", `${this.height}px`);
    this.cy.resize();
  }

  /** Shows all the cards, or as many as can be read around the first of these that is there. */
  frame(ids: (string | null | undefined)[]): void {
    if (this.cards().empty()) return;
    const { w } = this.bounds();
    const subject = ids.map((id) => this.present(id)).find((each) => each.length);
    const isTooWide = w * READABLE_ZOOM > this.cy.width();
    const busiest = isTooWide ? this.cards().max((node) => node.degree()).ele : undefined;
    this.look(Math.max(READABLE_ZOOM, this.zoomToFit()), subject ?? busiest);
  }

  fit(): void {
    if (this.cards().empty()) return;
    this.look(Math.max(this.cy.minZoom(), this.zoomToFit()));
  }

  zoomBy(factor: number): void {
    const renderedPosition = { x: this.cy.width() / 2, y: this.cy.height() / 2 };
    this.cy.zoom({ level: this.cy.zoom() * factor, renderedPosition });
  }

  /** Brings an element into view if none of it is. */
  reveal(id: string | null): void {
    const element = this.present(id);
    if (element.empty()) return;
    const [box, view] = [element.boundingBox(), this.cy.extent()];
    const isOutside = box.x2 < view.x1 || box.x1 > view.x2 || box.y2 < view.y1 || box.y1 > view.y2;
    if (isOutside) this.look(this.cy.zoom(), element);
  }

  overflows(): boolean {
    const [all, view] = [this.bounds(), this.cy.extent()];
    const isOutside = all.x1 < view.x1 || all.x2 > view.x2 || all.y1 < view.y1 || all.y2 > view.y2;
    return isOutside && this.cards().nonempty();
  }

  noteOverflow(): void {
    this.container.toggleAttribute("data-overflows", this.overflows());
  }

  private present(id: string | null | undefined) {
    return this.cy.getElementById(id ?? "").not(".absent");
  }

  private cards() {
    return this.cy.nodes().not(".absent").nodes();
  }

  private bounds() {
    return this.cards().boundingBox({ includeLabels: false });
  }

  private zoomToFit(): number {
    const { w, h } = this.bounds();
    return Math.min(1, (this.cy.width() - 2 * MARGIN) / w, (this.cy.height() - 2 * MARGIN) / h);
  }

  private look(zoom: number, subject?: Pick<CollectionReturnValue, "boundingBox">): void {
    const all = this.bounds();
    const { x1, y1, w, h } = subject?.boundingBox() ?? { ...all, w: 0, h: 0 };
    const x = panTo((x1 + w / 2) * zoom, all.x1 * zoom, all.x2 * zoom, this.cy.width());
    const y = panTo((y1 + h / 2) * zoom, all.y1 * zoom, all.y2 * zoom, this.cy.height());
    this.cy.viewport({ zoom, pan: { x, y } });
  }
}
