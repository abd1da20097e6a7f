// The Cytoscape side of the panel. Loaded on demand, with the libraries that it needs.

import cytoscape from "cytoscape";
import type { Relation } from "../api/types";
import { captionOf, cardsOf } from "./cards";
import { layOut } from "./layout";
import { MOST_NAMED_EDGES, verbOf } from "./looks";
import { dependantsOf } from "./model";
import { type Palette, paletteOf } from "./palette";
import { withLegend } from "./picture";
import type { Scene } from "./scene";
import { edgeStyle, routeStyle, stylesheet } from "./stylesheet";
import { MARGIN, READABLE_ZOOM, Viewport } from "./viewport";

const LONGEST_PICTURE_SIDE = 8000;

// Cytoscape adds a <style>, which the content security policy forbids, unless this id is taken.
const marker = document.createElement("meta");
marker.id = "__________cytoscape_stylesheet";
document.head.append(marker);

async function preload(url: string): Promise<HTMLImageElement> {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}

export class Drawing {
  readonly viewport: Viewport;
  private readonly cy: cytoscape.Core;
  private palette: Palette;
  private scene?: Scene;
  private arranged = "";
  private pointed = "";

  constructor(
    private readonly container: HTMLElement,
    onSelect: (id: string | null) => void,
  ) {
    this.palette = paletteOf(container);
    this.cy = cytoscape({
      container,
      style: stylesheet(this.palette),
      minZoom: 0.15,
      maxZoom: 2.5,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    this.viewport = new Viewport(this.cy, container);
    this.cy.on("tap", ({ target }) => onSelect(target === this.cy ? null : target.id()));
    this.cy.on("mouseover", "node, edge", ({ target }) => this.point(target.id()));
    this.cy.on("mouseout", "node, edge", () => this.point(""));
  }

  show(scene: Scene): void {
    if (this.cy.destroyed()) return; // An effect can run once more after its container has gone.
    const before = this.scene;
    this.scene = scene;
    // A reload that brings the same graph leaves the view where the user put it.
    const titles = scene.placed.nodes.map(({ id, title }) => [id, title]);
    const edges = scene.placed.edges.map(({ id }) => [id, scene.backbone.folded.has(id)]);
    const shape = JSON.stringify([titles, edges, this.container.clientWidth]);
    const isNew = shape !== this.arranged;
    if (isNew) this.arrange(scene);
    this.arranged = shape;
    this.dress(scene);
    const isOtherDay = scene.day !== before?.day;
    if (isNew || (isOtherDay && this.viewport.overflows())) {
      this.viewport.frame([scene.selected, scene.traced.at(-1), scene.focus]);
    }
    this.viewport.noteOverflow();
    if (scene.selected !== before?.selected) this.viewport.reveal(scene.selected);
  }

  /** Takes up the page's present colours. */
  recolour(): void {
    if (this.cy.destroyed()) return;
    this.palette = paletteOf(this.container);
    this.cy.style(stylesheet(this.palette));
    if (this.scene) this.dress(this.scene);
  }

  async picture(note: string): Promise<Blob> {
    // Cytoscape loads a caption when its card first comes into view, and does not wait for it.
    await Promise.all(this.cy.nodes("[caption]").map((node) => preload(node.data("caption"))));
    const { w, h } = this.cy.elements().boundingBox();
    const scale = Math.min(2, LONGEST_PICTURE_SIDE / Math.max(w, h));
    const image = await this.cy.png({ output: "blob-promise", full: true, scale });
    return withLegend(image, scale, this.scene?.shown.edges ?? [], note, this.palette);
  }

  destroy(): void {
    // Cytoscape reports a resize 100 ms late, even if it has been destroyed meanwhile.
    this.cy.removeAllListeners();
    this.cy.destroy();
  }

  private arrange({ placed, backbone, day }: Scene): void {
    const cards = cardsOf(placed.nodes, this.palette.font);
    const room = (this.container.clientWidth - 2 * MARGIN) / READABLE_ZOOM;
    const layout = layOut(backbone.clusters, (id) => cards.get(id)?.height ?? 0, room);
    const isSparse = placed.edges.length - backbone.folded.size <= MOST_NAMED_EDGES;
    this.cy.elements().remove();
    this.cy.batch(() => {
      for (const [id, card] of cards) {
        this.cy.add({ data: { id, ...card }, position: layout.positions.get(id) });
      }
      for (const { id, source, target } of placed.edges) {
        const edge = this.cy.add({ data: { id, source: source.id, target: target.id, label: "" } });
        const route = layout.routes.get(id);
        if (route) edge.style(routeStyle(route));
        edge.toggleClass("named", isSparse && route?.shape === "curve");
        edge.toggleClass("folded", backbone.folded.has(id));
      }
    });
    // Or the slider, which lies below, would jump from under the pointer.
    this.viewport.resize({ mayShrink: day === null });
  }

  private dress({ shown, focus, selected, traced, affected }: Scene): void {
    // While dependants are shown, only lines step back: a faded card could not be read.
    const reached = new Set([...traced, ...dependantsOf(shown, traced).map((node) => node.id)]);
    const isAside = ({ type, target }: Relation) =>
      traced.length > 0 && !(reached.has(target.id) && ["DEPENDS_ON", "SUPERSEDES"].includes(type));
    this.cy.batch(() => {
      this.cy.elements().addClass("absent");
      for (const node of shown.nodes) {
        this.cy
          .getElementById(node.id)
          .data("caption", captionOf(node, this.palette))
          .classes([node.status])
          .toggleClass("focus", node.id === focus)
          .toggleClass("chosen", node.id === selected)
          .toggleClass("affected", affected.has(node.id));
      }
      for (const edge of shown.edges) {
        this.cy
          .getElementById(edge.id)
          .data("label", verbOf(edge))
          .removeClass("absent")
          .toggleClass("chosen", edge.id === selected)
          .toggleClass("aside", isAside(edge))
          .style(edgeStyle(edge, this.palette));
      }
    });
    this.point(this.pointed);
  }

  /** Unfolds the relations of what is pointed at or selected. */
  private point(id: string): void {
    this.pointed = id;
    this.container.style.cursor = id ? "pointer" : "";
    const pointed = this.cy.getElementById(id);
    const active = pointed.union(this.cy.getElementById(this.scene?.selected ?? ""));
    this.cy.batch(() => {
      this.cy.elements(".near, .pointed").removeClass("near pointed");
      const unfolded = active.union(active.connectedEdges()).edges(".folded").not(".absent");
      // These pass behind other cards, so their true ends are marked.
      unfolded.union(unfolded.connectedNodes()).addClass("near");
      pointed.edges().addClass("pointed");
    });
  }
}
