import { useAction } from "../api/useAction";
import { formatDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import type { Drawing } from "./drawing";
import { toMermaid } from "./mermaid";
import type { Scene } from "./scene";
import { enlarge, type GraphState, showList, showWeak } from "./state";

const DOWNLOAD_MILLISECONDS = 60_000;

function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}

/** What a picture must say of itself, away from the page. */
function caveats({ backbone, shown }: Scene, { at }: GraphState): string {
  const remarks = [
    at && `As of ${formatDay(at)}`,
    shown.truncated && "Cut short",
    shown.edges.some((edge) => backbone.folded.has(edge.id)) && "Cross-links left out",
  ];
  return remarks.filter(Boolean).join(" · ");
}

interface Props {
  scene: Scene;
  state: GraphState;
  drawing: Drawing | undefined;
}

export function Toolbar({ scene, state, drawing }: Props) {
  const { error, run } = useAction();
  const isEmpty = scene.shown.nodes.length === 0;
  const name = state.at ? `teamlore-graph-${state.at}` : "teamlore-graph";
  const savePicture = () =>
    run(
      async () => drawing && download(`${name}.png`, await drawing.picture(caveats(scene, state))),
    );
  const saveMermaid = () =>
    download(`${name}.mmd`, new Blob([toMermaid(scene.shown, scene.focus)]));
  return (
    <>
      <div class="graph-toolbar">
        <div class="graph-switch">
          <button
            type="button"
            class="graph-control"
            aria-pressed={!state.asList}
            onClick={() => showList(false)}
          >
            Graph
          </button>
          <button
            type="button"
            class="graph-control"
            aria-pressed={state.asList}
            onClick={() => showList(true)}
          >
            List
          </button>
        </div>
        <label title="Also show links that rest on similar wording alone">
          <input
            type="checkbox"
            checked={state.weak}
            onChange={(event) => showWeak(event.currentTarget.checked)}
          />
          Weak links
        </label>
        <div class="graph-tools">
          <button
            type="button"
            class="graph-control"
            aria-label="Export as PNG"
            disabled={isEmpty || !drawing}
            onClick={savePicture}
          >
            ↓ PNG
          </button>
          <button
            type="button"
            class="graph-control"
            aria-label="Export as Mermaid"
            disabled={isEmpty}
            onClick={saveMermaid}
          >
            ↓ Mermaid
          </button>
          <button type="button" class="graph-control" onClick={() => enlarge(!state.large)}>
            {state.large ? "Shrink" : "Enlarge"}
          </button>
        </div>
      </div>
      <Problem error={error} />
    </>
  );
}
