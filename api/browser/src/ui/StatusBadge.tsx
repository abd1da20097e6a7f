import type { Status } from "../api/types";

const TONES = { current: "success", proposed: "accent", rejected: "danger", superseded: "" };

export function StatusBadge({ status }: { status: Status | "partly superseded" }) {
  if (status === "partly superseded") return <span class="badge warning">Partly superseded</span>;
  return <span class={`badge status ${TONES[status]}`}>{status}</span>;
}
