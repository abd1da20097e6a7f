// What a person can do about each thing in the inbox. A choice that the server would refuse, or
// that would settle nothing, is not offered.

import { api } from "../api/client";
import type {
  Concern,
  Memory,
  MemoryRef,
  Namespace,
  Relation,
  RelationType,
  Scope,
} from "../api/types";
import { canRetire, canTend, isPrivate, labelOf } from "../memories";
import { canWriteIn } from "../session";

export interface Choice {
  label: string;
  /** What to announce once it is done. */
  outcome: string;
  run(): Promise<unknown>;
  /** Asked first, for what cannot be undone. */
  question?: string;
}

const quoted = (memory: Memory | MemoryRef) =>
  `“${"content" in memory ? labelOf(memory) : memory.title}”`;

const pathOf = (memory: Memory) => `v1/memories/${encodeURIComponent(memory.id)}`;
const unlink = (relation: Relation) =>
  api.delete(`v1/relations/${encodeURIComponent(relation.id)}`);
const link = (source: string, type: RelationType, target: string, instead_of?: string) =>
  api.post("v1/relations", { source, type, target, instead_of });

function forget(memory: Memory): Choice {
  return {
    label: "Forget",
    question: `Forget ${quoted(memory)}?`,
    outcome: `Forgot ${quoted(memory)}.`,
    run: () => api.delete(pathOf(memory), { if_version: memory.version }),
  };
}

export function choicesToPrefer(kept: Memory, old: Memory, namespaces: Namespace[]): Choice[] {
  if (!canTend(kept, namespaces) || !canRetire(kept, old)) return [];
  const outcome = `${quoted(kept)} now supersedes ${quoted(old)}.`;
  return [{ label: "This one holds", outcome, run: () => link(kept.id, "SUPERSEDES", old.id) }];
}

export function choicesToKeepBoth(concern: Concern, namespaces: Namespace[]): Choice[] {
  const { memory, other, relation } = concern;
  const source = relation?.source.id === memory.id ? memory : other;
  if (!relation || !source || !canTend(source, namespaces)) return [];
  const outcome = "Both stay current, and are no longer marked as contradicting.";
  return [{ label: "Both hold", outcome, run: () => unlink(relation) }];
}

export function choicesIfStale(memory: Memory, namespaces: Namespace[]): Choice[] {
  if (!canTend(memory, namespaces)) return [];
  const confirm = {
    label: "Still holds",
    outcome: `Confirmed ${quoted(memory)} for the code as it is now.`,
    run: () => api.post(`${pathOf(memory)}/confirm`),
  };
  return [confirm, forget(memory)];
}

export function choicesOfFoundation(concern: Concern, namespaces: Namespace[]): Choice[] {
  const { memory, relation, successor } = concern;
  if (!relation || !canTend(memory, namespaces)) return [];
  const detach = {
    label: "No longer depends on it",
    outcome: `${quoted(memory)} no longer depends on ${quoted(relation.target)}.`,
    run: () => unlink(relation),
  };
  if (!successor || successor.id === memory.id) return [detach];
  const move = {
    label: "Depends on the successor",
    outcome: `${quoted(memory)} now depends on ${quoted(successor)}.`,
    run: () => link(memory.id, "DEPENDS_ON", successor.id, relation.target.id),
  };
  return [move, detach];
}

export function choicesOfCandidate(memory: Memory, namespaces: Namespace[]): Choice[] {
  if (!canTend(memory, namespaces)) return [];
  const path = `v1/candidates/${encodeURIComponent(memory.id)}`;
  const choice = (label: string, verdict: "accepted" | "rejected", rules?: []) => ({
    label,
    outcome: `${quoted(memory)} is ${verdict}.`,
    run: () => api.put(path, { verdict, rules, if_version: memory.version }),
  });
  const accept = memory.rules?.length
    ? [choice("Accept with the rule", "accepted"), choice("Accept the note only", "accepted", [])]
    : [choice("Accept", "accepted")];
  return [...accept, choice("Reject", "rejected")];
}

export function choicesInReview(memory: Memory, namespaces: Namespace[]): Choice[] {
  const accept = (scope: Scope) => () => api.post(`${pathOf(memory)}/accept`, { scope });
  const share = {
    label: "Keep for the team",
    outcome: `Kept ${quoted(memory)} for the team.`,
    run: accept(memory.scope === "coding" ? "coding" : "shared"),
  };
  const keep = {
    label: "Keep personal",
    outcome: `Kept ${quoted(memory)} for you alone.`,
    run: accept("personal"),
  };
  return [
    ...(canWriteIn(memory.namespace, namespaces) ? [share] : []),
    ...(isPrivate(memory) ? [keep] : []),
    ...(canTend(memory, namespaces) ? [forget(memory)] : []),
  ];
}
