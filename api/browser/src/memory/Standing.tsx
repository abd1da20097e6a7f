import type { Memory } from "../api/types";
import { StatusBadge } from "../ui/StatusBadge";

/** How far a memory holds, which its status alone may overstate. */
export function Standing({ memory, unlessCurrent }: { memory: Memory; unlessCurrent?: boolean }) {
  const { candidate, status, partly_superseded_by } = memory;
  if (candidate) return <span class="badge warning">Candidate</span>;
  if (status === "current" && partly_superseded_by.length > 0) {
    return <StatusBadge status="partly superseded" />;
  }
  return status === "current" && unlessCurrent ? null : <StatusBadge status={status} />;
}
