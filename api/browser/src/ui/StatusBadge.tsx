import type { Status } from "../api/types";

const TONES = { current: "success", proposed: "accent", rejected: "danger", superseded: "" };

export function StatusBadge({ status }: { status: Status }) {
  return <span class={`badge status ${TONES[status]}`}>{status}</span>;
}
