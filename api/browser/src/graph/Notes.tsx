import type { Node } from "../api/types";
import { counted } from "../ui/counted";
import { formatDay } from "../ui/dates";
import { dependantsOf, isRetired } from "./model";
import type { Scene } from "./scene";
import { type GraphState, MOST_NODES, showMore, startOver } from "./state";
import { doubtsAbout } from "./timeline";

function impactOf(node: Node, { shown }: Scene, isCut: boolean): string {
  const all = dependantsOf(shown, [node.id]);
  const retired = all.filter(isRetired).length;
  const count = all.length - retired;
  const subject = count
    ? `${isCut ? "At least " : ""}${counted(count, "memory depends", "memories depend")}`
    : `Nothing ${isCut ? "shown here " : ""}depends`;
  const others = counted(retired, "that is", "that are");
  return `${subject} on “${node.title}”${retired ? `, besides ${others} superseded or rejected` : ""}.`;
}

function absence({ whole, shown, focus }: Scene, { at, weak }: GraphState): string | null {
  if (whole.nodes.length === 0 && whole.truncated) {
    return "The latest decisions are not linked. Choose an earlier day to see older ones.";
  }
  if (at && shown.nodes.length === 0) return `None of this existed on ${formatDay(at)}.`;
  if (whole.edges.length === 0) {
    const hint = weak ? "" : " Turn on weak links to see what is similar.";
    return `${focus ? "Nothing is linked to this" : "No decisions are linked"} yet.${hint}`;
  }
  if (at === null) return null;
  const isFocusGone = focus && !shown.nodes.some((node) => node.id === focus);
  return isFocusGone ? `This memory did not exist on ${formatDay(at)}.` : null;
}

interface Props {
  scene: Scene;
  state: GraphState;
  isOpenedCut: boolean;
}

/** Says what the view adds to the plain graph, and what it leaves out. */
export function Notes({ scene, state, isOpenedCut }: Props) {
  const { whole, shown, backbone } = scene;
  const missing = absence(scene, state);
  const folded = shown.edges.filter((edge) => backbone.folded.has(edge.id)).length;
  return (
    <div class="graph-notes" role="status">
      {missing && <p>{missing}</p>}
      {state.at && doubtsAbout(shown).map((doubt) => <p key={doubt}>{doubt}</p>)}
      {shown.nodes
        .filter((node) => scene.traced.includes(node.id))
        .map((node) => (
          <p key={node.id}>
            <b>{impactOf(node, scene, isOpenedCut)}</b>
          </p>
        ))}
      {whole.truncated && whole.nodes.length > 0 && (
        <p>
          Cut short at {counted(whole.nodes.length, "memory", "memories")}.{" "}
          {state.nodes < MOST_NODES && state.nodes <= whole.nodes.length && (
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
      {state.expand.length + scene.traced.length > 0 && (
        <button type="button" onClick={startOver}>
          Start over
        </button>
      )}
    </div>
  );
}
