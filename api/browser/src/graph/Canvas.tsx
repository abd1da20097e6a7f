import type { Graph } from "../api/types";
import { counted } from "../ui/counted";
import type { Drawing } from "./drawing";
import type { GraphState } from "./state";

const ZOOM_STEP = 1.3;

interface Props {
  shown: Graph;
  state: GraphState;
  drawing: Drawing | undefined;
  onContainer(container: HTMLElement | null): void;
}

/** It stays, unseen, behind the list, which exports the same picture. */
export function Canvas({ shown, state, drawing, onContainer }: Props) {
  // Inside a page, the wheel and the finger scroll that page: Cytoscape never hears of them.
  const leaveToPage = (event: WheelEvent | TouchEvent) => {
    if (!state.large && !event.ctrlKey && !event.metaKey) event.stopPropagation();
  };
  const memories = counted(shown.nodes.length, "memory", "memories");
  const relations = counted(shown.edges.length, "relation", "relations");
  return (
    <div
      class={state.asList ? "graph-stage offstage" : "graph-stage"}
      onWheelCapture={leaveToPage}
      onTouchStartCapture={leaveToPage}
    >
      <div
        ref={onContainer}
        class="graph-canvas"
        role="img"
        aria-label={`A graph of ${memories} and ${relations}. The list holds the same.`}
      />
      <div class="graph-zoom">
        <span>Drag for more</span>
        <button
          type="button"
          class="graph-control"
          aria-label="Zoom out"
          title="Zoom out (Ctrl + wheel)"
          onClick={() => drawing?.viewport.zoomBy(1 / ZOOM_STEP)}
        >
          −
        </button>
        <button
          type="button"
          class="graph-control"
          aria-label="Zoom in"
          title="Zoom in (Ctrl + wheel)"
          onClick={() => drawing?.viewport.zoomBy(ZOOM_STEP)}
        >
          +
        </button>
        <button type="button" class="graph-control" onClick={() => drawing?.viewport.fit()}>
          Fit
        </button>
      </div>
    </div>
  );
}
