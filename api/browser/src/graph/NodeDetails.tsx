import type { Node } from "../api/types";
import { memoryHref } from "../route";
import { formatDay } from "../ui/dates";
import { type GraphState, toggle } from "./state";

interface Props {
  node: Node;
  namespace: string;
  isFocus: boolean;
  state: GraphState;
}

export function NodeDetails({ node, namespace, isFocus, state }: Props) {
  const isExpanded = state.expand.includes(node.id);
  const facts = [
    node.valid_to
      ? `Held from ${formatDay(node.valid_from)} to ${formatDay(node.valid_to)}`
      : `Dated ${formatDay(node.valid_from)}`,
    node.ref,
    node.namespace !== namespace && node.namespace,
  ];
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
