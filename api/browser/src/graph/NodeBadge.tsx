import type { Node } from "../api/types";
import { StatusBadge } from "../ui/StatusBadge";
import { standingOf } from "./model";

export function NodeBadge({ node }: { node: Node }) {
  return standingOf(node) === "partly superseded" ? (
    <span class="badge warning">Partly superseded</span>
  ) : (
    <StatusBadge status={node.status} />
  );
}
