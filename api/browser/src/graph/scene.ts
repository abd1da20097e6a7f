import type { Graph } from "../api/types";
import type { Backbone } from "./backbone";

/** What the canvas is to show. */
export interface Scene {
  /** Everything loaded, which alone decides the layout. */
  whole: Graph;
  backbone: Backbone;
  /** The part that held on the chosen day. */
  shown: Graph;
  focus: string | undefined;
  selected: string | null;
  /** If set, all other memories step back. */
  stressed: Set<string> | null;
}
