import type { Node } from "../api/types";
import { formatDay } from "../ui/dates";
import { counted, withDependants } from "./model";
import type { Scene } from "./scene";
import { type GraphState, MOST_NODES, showMore, startOver } from "./state";

function impactOf(node: Node, { shown }: Scene): string {
  const count = withDependants(shown, [node.id]).size - 1;
  if (count === 0 && !shown.truncated) return `Nothing depends on “${node.title}”.`;
  const dependants = counted(count, "memory depends", "memories depend");
  return `${shown.truncated ? "At least " : ""}${dependants} on “${node.title}”.`;
}

function absence({ whole, shown, focus }: Scene, { at, weak }: GraphState): string | null {
  if (whole.edges.length === 0) {
    const hint = weak ? "" : " Turn on weak links to see what is similar.";
    return `${focus ? "Nothing is linked to this" : "No decisions are linked"} yet.${hint}`;
  }
  if (at === null) return null;
  if (shown.nodes.length === 0) return `None of this existed on ${formatDay(at)}.`;
  const isFocusGone = focus && !shown.nodes.some((node) => node.id === focus);
  return isFocusGone ? `This memory did not exist on ${formatDay(at)}.` : null;
}

/** Says what the view adds to the plain graph, and what it leaves out. */
export function Notes({ scene, state }: { scene: Scene; state: GraphState }) {
  const { whole, shown, backbone } = scene;
  const missing = absence(scene, state);
  const folded = shown.edges.filter((edge) => backbone.folded.has(edge.id)).length;
  return (
    <div class="graph-notes" role="status">
      {missing && <p>{missing}</p>}
      {shown.nodes
        .filter((node) => state.impact.includes(node.id))
        .map((node) => (
          <p key={node.id}>
            <b>{impactOf(node, scene)}</b>
          </p>
        ))}
      {whole.truncated && (
        <p>
          Cut short at {counted(whole.nodes.length, "memory", "memories")}.{" "}
          {state.nodes < MOST_NODES && (
            <button type="button" onClick={() => showMore(state)}>
              Show more
            </button>
          )}
        </p>
      )}
      {folded > 0 && !state.asList && (
        <p>
          {counted(folded, "cross-link shows", "cross-links show")} when you point at either end.
        </p>
      )}
      {state.expand.length + state.impact.length > 0 && (
        <button type="button" onClick={startOver}>
          Start over
        </button>
      )}
    </div>
  );
}
