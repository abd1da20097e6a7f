import type { Node } from "../api/types";
import { memoryHref } from "../route";
import { formatDay, isUndated } from "../ui/dates";
import { type GraphState, toggle } from "./state";

interface Props {
  node: Node;
  namespace: string;
  isFocus: boolean;
  state: GraphState;
}

function periodOf({ valid_from, valid_to }: Node): string {
  if (isUndated(valid_from)) return valid_to ? `Held until ${formatDay(valid_to)}` : "Undated";
  return valid_to
    ? `Held from ${formatDay(valid_from)} to ${formatDay(valid_to)}`
    : `Dated ${formatDay(valid_from)}`;
}

export function NodeDetails({ node, namespace, isFocus, state }: Props) {
  const isExpanded = state.expand.includes(node.id);
  const facts = [periodOf(node), node.ref, node.namespace !== namespace && node.namespace];
  return (
    <>
      <p class="graph-muted">{facts.filter(Boolean).join(" · ")}</p>
      <div class="graph-actions">
        {!isFocus && (
          <a class="button small" href={memoryHref(node.id)}>
            Open
          </a>
        )}
        {!isFocus && (isExpanded || node.unseen > 0) && (
          <button
            type="button"
            class="button small"
            onClick={() => toggle(state, "expand", node.id)}
          >
            {isExpanded ? "Collapse" : `Expand (${node.unseen} more)`}
          </button>
        )}
        <button
          type="button"
          class="button small"
          aria-pressed={state.impact.includes(node.id)}
          onClick={() => toggle(state, "impact", node.id)}
        >
          Everything that depends on it
        </button>
      </div>
    </>
  );
}
