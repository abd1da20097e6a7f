// A memory as a topic's page cites it: never without saying if it no longer holds.

import type { Mention } from "../api/types";
import { labelOf } from "../memories";
import { MemoryLink, MemoryLinks } from "../memory/MemoryLink";
import { CodeSpans } from "../ui/CodeSpans";
import { StatusBadge } from "../ui/StatusBadge";

export const holds = ({ standing }: Mention) => standing === "current" || standing === "doubtful";

export function Source({ mention: { memory, standing } }: { mention: Mention }) {
  return (
    <>
      <MemoryLink to={{ id: memory.id, title: labelOf(memory) }} />
      {standing === "doubtful" && <span class="badge warning">In doubt</span>}
      {standing !== "doubtful" && standing !== "current" && <StatusBadge status={standing} />}
      {memory.scope === "personal" && <span class="badge accent">Personal</span>}
    </>
  );
}

/** What it says, unless its label has said that already. */
export function Quote({ mention: { memory, sentence } }: { mention: Mention }) {
  if (!sentence || labelOf(memory).includes(sentence)) return null;
  return (
    <p>
      <CodeSpans text={sentence} />
    </p>
  );
}

export function Caveats({ mention: { memory, successor, amended_by } }: { mention: Mention }) {
  const others = Object.entries({
    "Superseded by": successor ? [successor] : [],
    "Superseded in part by": amended_by,
    "Disputed by": memory.disputed_by,
  }).filter(([, refs]) => refs.length > 0);
  return (
    <>
      {others.map(([words, refs]) => (
        <p key={words} class="muted">
          {words} <MemoryLinks to={refs} />
        </p>
      ))}
      {memory.stale && <p class="muted">Possibly stale: {memory.stale}</p>}
    </>
  );
}
