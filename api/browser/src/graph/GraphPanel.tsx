import { useMemo, useState } from "preact/hooks";
import type { Graph } from "../api/types";
import { canTend } from "../memories";
import { useSession } from "../session";
import { Problem } from "../ui/Problem";
import { Canvas } from "./Canvas";
import { EdgeDetails } from "./EdgeDetails";
import { Frame } from "./Frame";
import { GraphList } from "./GraphList";
import { Legend } from "./Legend";
import { type Loaded, type Subject, useGraph } from "./loading";
import { NodeDetails } from "./NodeDetails";
import { Notes } from "./Notes";
import { Selection } from "./Selection";
import { useScene } from "./scene";
import { type GraphState, startOver, useGraphState } from "./state";
import { TimeSlider } from "./TimeSlider";
import { Toolbar } from "./Toolbar";
import { turningDays } from "./timeline";
import { useDrawing } from "./useDrawing";
import "./panel.css";
import "./canvas.css";
import "./details.css";

export function GraphPanel(props: Subject) {
  const state = useGraphState();
  const { data, present, error, loading, reload } = useGraph(props, state);
  const isOpened = state.expand.length + state.impact.length > 0;
  return (
    <Frame state={state} busy={loading}>
      {error && (
        <div class="graph-details">
          <Problem error={error} />
          <div class="graph-actions">
            <button type="button" class="button small" onClick={reload}>
              Try again
            </button>
            {isOpened && (
              <button type="button" class="button small" onClick={startOver}>
                Start over
              </button>
            )}
          </div>
        </div>
      )}
      {data && present && <Explorer {...props} {...data} present={present} state={state} />}
      {!data && !error && <p class="graph-waiting">Loading the graph…</p>}
    </Frame>
  );
}

interface ExplorerProps extends Subject, Loaded {
  /** Today's graph. It gives the slider its steps, which so stay put whichever day is loaded. */
  present: Graph;
  state: GraphState;
}

function Explorer(props: ExplorerProps) {
  const { graph, present, namespace, focus, state, isOpenedCut } = props;
  const { namespaces } = useSession();
  const scene = useScene(props, focus, state);
  const [container, setContainer] = useState<HTMLElement | null>(null);
  const { drawing, error } = useDrawing(container, scene);
  const days = useMemo(() => turningDays(present), [present]);

  const node = scene.shown.nodes.find(({ id }) => id === state.selected);
  const edge = scene.shown.edges.find(({ id }) => id === state.selected);
  const subject = node ?? edge;
  // A relation belongs to its source.
  const canWrite = graph.nodes.some((n) => n.id === edge?.source.id && canTend(n, namespaces));
  const details = node ? (
    <NodeDetails node={node} namespace={namespace} isFocus={node.id === focus} state={state} />
  ) : (
    edge && <EdgeDetails edge={edge} canWrite={canWrite} />
  );
  return (
    <>
      <Toolbar scene={scene} state={state} drawing={drawing} />
      <Notes scene={scene} state={state} isOpenedCut={isOpenedCut} />
      <Problem error={error} />
      <Canvas shown={scene.shown} state={state} drawing={drawing} onContainer={setContainer} />
      {state.asList && <GraphList scene={scene} details={details} />}
      <div class="graph-footer">
        {subject && !state.asList && <Selection subject={subject}>{details}</Selection>}
        {!state.asList && <Legend scene={scene} />}
        {(days.length > 1 || state.at || (present.truncated && !focus)) && (
          <TimeSlider days={days} at={state.at} />
        )}
      </div>
    </>
  );
}
