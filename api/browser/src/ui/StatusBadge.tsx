import type { Status } from "../api/types";

const TONES = { current: "success", proposed: "accent", rejected: "danger", superseded: "" };

interface Props {
  status: Status;
  /** A part of the memory has been superseded. */
  partly?: boolean;
  /** For lists, where a memory that holds in full needs no badge. */
  unlessCurrent?: boolean;
}

export function StatusBadge({ status, partly, unlessCurrent }: Props) {
  if (status === "current" && partly) return <span class="badge warning">Partly superseded</span>;
  if (status === "current" && unlessCurrent) return null;
  return <span class={`badge status ${TONES[status]}`}>{status}</span>;
}
