// How much waits. Every number that the page shows of the inbox comes from the server's counts.

import { api } from "../api/client";
import type { Inbox, InboxCounts, Namespace } from "../api/types";
import { useResource } from "../api/useResource";

export type Kind = keyof InboxCounts;

/** In the order of the inbox: what may mislead agents now comes before what they are not told. */
export const KINDS: { kind: Kind; title: string; hint: string }[] = [
  {
    kind: "contradiction",
    title: "Contradictions",
    hint: "Both are current, so an agent may be told either.",
  },
  {
    kind: "foundation",
    title: "Resting on a superseded decision",
    hint: "What they were built on no longer holds.",
  },
  { kind: "stale", title: "Possibly stale", hint: "The code that they speak of has moved on." },
  { kind: "wrong", title: "Often marked wrong", hint: "Agents are still told these." },
  {
    kind: "review",
    title: "Waiting for review",
    hint: "Nothing here is kept for the team until a person says so.",
  },
  { kind: "candidate", title: "Candidates", hint: "Nobody is told these until they are accepted." },
];

const MOST_COUNTED = 1000;

/** The server stops counting at a thousand. */
export const formatCount = (count: number) => (count < MOST_COUNTED ? `${count}` : "1,000+");

export const totalOf = (counts: InboxCounts) =>
  KINDS.reduce((sum, { kind }) => sum + counts[kind], 0);

/** Give its component the namespace as `key`, or another's counts show while these load. */
export function useInboxCounts({ name }: Namespace) {
  return useResource(
    async (signal) =>
      (await api.get<Inbox>("v1/inbox", { namespace: name, limit: 1 }, signal)).counts,
    [name],
  );
}
