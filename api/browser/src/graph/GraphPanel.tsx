import { useMemo, useState } from "preact/hooks";
import type { Graph } from "../api/types";
import { useResource } from "../api/useResource";
import { Problem } from "../ui/Problem";
import { backboneOf } from "./backbone";
import { Canvas } from "./Canvas";
import { EdgeDetails } from "./EdgeDetails";
import { Frame } from "./Frame";
import { GraphList } from "./GraphList";
import { Legend } from "./Legend";
import { loadGraph } from "./loading";
import { withDependants } from "./model";
import { NodeDetails } from "./NodeDetails";
import { Notes } from "./Notes";
import { Selection } from "./Selection";
import type { Scene } from "./scene";
import { type GraphState, startOver, useGraphState } from "./state";
import { TimeSlider } from "./TimeSlider";
import { Toolbar } from "./Toolbar";
import { graphOn, turningDays } from "./timeline";
import { useDrawing } from "./useDrawing";
import "./panel.css";
import "./canvas.css";
import "./details.css";

export interface GraphPanelProps {
  namespace: string;
  /** The memory whose neighbourhood to show. Without it, the namespace's map. */
  focus?: string;
  canWrite: boolean;
  /** The graph is loaded again when this changes. */
  version: number;
  onChanged(): void;
}

export function GraphPanel(props: GraphPanelProps) {
  const { namespace, focus, version } = props;
  const state = useGraphState();
  const { expand, impact, weak, nodes } = state;
  const { data, error, loading, reload } = useResource(
    async (signal) => ({
      graph: await loadGraph(namespace, focus, state, signal),
      opened: [...expand, ...impact],
    }),
    [namespace, focus, version, expand.join(), impact.join(), weak, nodes],
  );
  const isOpened = expand.length + impact.length > 0;
  return (
    <Frame state={state} busy={loading}>
      {error && (
        <div class="graph-details">
          <Problem error={error} />
          <div class="graph-actions">
            <button type="button" class="button small" onClick={isOpened ? startOver : reload}>
              {isOpened ? "Start over" : "Try again"}
            </button>
          </div>
        </div>
      )}
      {data && <Explorer {...props} {...data} state={state} />}
      {!data && !error && <p class="graph-waiting">Loading the graph…</p>}
    </Frame>
  );
}

interface ExplorerProps extends GraphPanelProps {
  graph: Graph;
  /** The memories that were expanded, or asked for their dependants, to get this graph. */
  opened: string[];
  state: GraphState;
}

function useScene({ graph, opened, focus, state }: ExplorerProps): Scene {
  const { at, selected, impact } = state;
  const backbone = useMemo(() => backboneOf(graph, focus, opened), [graph, focus, opened]);
  return useMemo(() => {
    const shown = graphOn(graph, at);
    const stressed = impact.length ? withDependants(shown, impact) : null;
    return { whole: graph, backbone, shown, focus, selected, stressed };
  }, [graph, backbone, focus, at, selected, impact.join()]);
}

function Explorer(props: ExplorerProps) {
  const { graph, namespace, focus, state, canWrite, onChanged } = props;
  const scene = useScene(props);
  const [container, setContainer] = useState<HTMLElement | null>(null);
  const { drawing, error } = useDrawing(container, scene);
  const days = useMemo(() => turningDays(graph), [graph]);

  const node = scene.shown.nodes.find(({ id }) => id === state.selected);
  const edge = scene.shown.edges.find(({ id }) => id === state.selected);
  const subject = node ?? edge;
  // A relation belongs to its source's namespace, and `canWrite` speaks of this one alone.
  const isOurs = graph.nodes.some((n) => n.id === edge?.source.id && n.namespace === namespace);
  const details = node ? (
    <NodeDetails node={node} namespace={namespace} isFocus={node.id === focus} state={state} />
  ) : (
    edge && <EdgeDetails edge={edge} canWrite={canWrite && isOurs} onChanged={onChanged} />
  );
  return (
    <>
      <Toolbar scene={scene} state={state} drawing={drawing} />
      <Notes scene={scene} state={state} />
      <Problem error={error} />
      <Canvas shown={scene.shown} state={state} drawing={drawing} onContainer={setContainer} />
      {state.asList && <GraphList scene={scene} details={details} />}
      <div class="graph-footer">
        {subject && !state.asList && <Selection subject={subject}>{details}</Selection>}
        {!state.asList && <Legend graph={graph} />}
        {(days.length > 1 || state.at) && <TimeSlider days={days} at={state.at} />}
      </div>
    </>
  );
}
