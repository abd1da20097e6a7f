import { useAction } from "../api/useAction";
import { formatDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import type { Drawing } from "./drawing";
import { toMermaid } from "./mermaid";
import type { Scene } from "./scene";
import { enlarge, type GraphState, showList, showWeak } from "./state";
import { doubtsAbout } from "./timeline";

const DOWNLOAD_MILLISECONDS = 60_000;

function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}

/** What an export must say of itself, away from the page. */
function caveats({ shown }: Scene, { at }: GraphState, ...more: (string | false)[]): string {
  const isVague = doubtsAbout(shown).length > 0;
  const day = at && `As of ${formatDay(at)}${isVague ? ", as far as dates are known" : ""}`;
  const remarks = [day, shown.truncated && "Cut short", ...more];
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
  async function savePicture() {
    const isFolded = scene.shown.edges.some((edge) => scene.backbone.folded.has(edge.id));
    const note = caveats(scene, state, isFolded && "Cross-links left out");
    if (drawing) download(`${name}.png`, await drawing.picture(note));
  }
  const saveMermaid = () =>
    download(`${name}.mmd`, new Blob([toMermaid(scene.shown, scene.focus, caveats(scene, state))]));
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
            onClick={() => run(savePicture)}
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
