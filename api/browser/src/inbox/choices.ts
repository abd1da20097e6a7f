// What a person can do about each thing in the inbox. A choice that the server would refuse, or
// that would settle nothing, is not offered.

import { api } from "../api/client";
import type {
  Concern,
  EditedMemory,
  Forgotten,
  Memory,
  MemoryDetail,
  MemoryRef,
  Namespace,
  Relation,
  RelationType,
  Scope,
} from "../api/types";
import { canRetire, canTend, isPrivate, labelOf } from "../memories";
import { canWriteIn } from "../session";
import { ifForgotten, ifKept } from "../tending/Forecast";
import { revivals, sideEffects } from "../tending/notices";

/** What a choice did. `undo` takes it back, and says so in its turn. */
export interface Outcome {
  said: string;
  undo?(): Promise<Outcome>;
}

export interface Choice {
  label: string;
  shortcut: string;
  /** Each choice either warns first, or has an outcome that can be undone. */
  warning?: {
    question: string;
    consequence: string;
    danger?: boolean;
    /** Asks the server what else would change. */
    forecast?(signal: AbortSignal): Promise<string[]>;
  };
  /** A text that the person may reword first, and that `run` is then given. */
  draft?: string;
  run(wording?: string): Promise<Outcome>;
}

const QUOTED_CHARS = 60;

function quoted(memory: Memory | MemoryRef): string {
  const label = "content" in memory ? labelOf(memory) : memory.title;
  if (label.length <= QUOTED_CHARS) return `“${label}”`;
  return `“${label.slice(0, QUOTED_CHARS).replace(/ \S*$/, "")}…”`;
}

const pathOf = ({ id }: { id: string }) => `v1/memories/${encodeURIComponent(id)}`;
const unlink = (relation: Relation, query = {}) =>
  api.delete(`v1/relations/${encodeURIComponent(relation.id)}`, query);
const relink = ({ source, type, target, partial }: Relation) =>
  api.post("v1/relations", { source: source.id, type, target: target.id, partial });

/** Adds a relation, and returns how to leave the two as they were: they may have had one already. */
async function link(source: Memory, type: RelationType, target: string, instead_of?: string) {
  const { relations } = await api.get<MemoryDetail>(pathOf(source));
  const before = relations.find((each) => each.type === type && each.target.id === target);
  const body = { source: source.id, type, target, instead_of };
  const added = await api.post<Relation>("v1/relations", body);
  return () => (before?.confirmed_by ? relink(before) : unlink(added, { undo: true }));
}

/** The server keeps no evidence for a relation that was removed, so it comes back as a person's. */
async function restore(relation: Relation): Promise<Outcome> {
  await relink(relation);
  return { said: "Undone. The relation is back, now on your word." };
}

function removal(relation: Relation, said: string): Choice["run"] {
  return () => unlink(relation).then(() => ({ said, undo: () => restore(relation) }));
}

function forget(memory: Memory): Choice {
  return {
    label: "Forget",
    shortcut: "f",
    warning: {
      question: `Forget ${quoted(memory)}?`,
      consequence: "It is deleted for good, with its history.",
      forecast: (signal) => ifForgotten(memory, signal),
      danger: true,
    },
    async run() {
      const query = { if_version: memory.version, report: true };
      const { revived } = await api.delete<Forgotten>(pathOf(memory), query);
      return { said: [`Forgot ${quoted(memory)}.`, revivals(revived)].flat().join(" ") };
    },
  };
}

export function choicesToPrefer(
  kept: Memory,
  old: Memory,
  shortcut: string,
  namespaces: Namespace[],
): Choice[] {
  if (!canTend(kept, namespaces) || !canRetire(kept, old)) return [];
  async function run() {
    const takeBack = await link(kept, "SUPERSEDES", old.id);
    return {
      said: `${quoted(kept)} now supersedes ${quoted(old)}.`,
      undo: () => takeBack().then(() => ({ said: `Undone. ${quoted(old)} is current again.` })),
    };
  }
  return [{ label: "This one holds", shortcut, run }];
}

export function choicesToKeepBoth(concern: Concern, namespaces: Namespace[]): Choice[] {
  const { memory, other, relation } = concern;
  const source = relation?.source.id === memory.id ? memory : other;
  if (!relation || !source || !canTend(source, namespaces)) return [];
  const run = removal(relation, "Both stay current, and are no longer marked as contradicting.");
  return [{ label: "Both hold", shortcut: "b", run }];
}

export function choicesIfStale(memory: Memory, namespaces: Namespace[]): Choice[] {
  if (!canTend(memory, namespaces)) return [];
  const confirm: Choice = {
    label: "Still holds",
    shortcut: "a",
    warning: {
      question: `Confirm ${quoted(memory)}?`,
      consequence: "Only later changes to the code, and later marks, will count against it.",
    },
    async run() {
      await api.post(`${pathOf(memory)}/confirm`);
      return { said: `Confirmed ${quoted(memory)} for the code as it is now.` };
    },
  };
  return [confirm, forget(memory)];
}

export function choicesOfFoundation(concern: Concern, namespaces: Namespace[]): Choice[] {
  const { memory, relation, successor } = concern;
  if (!relation || !canTend(memory, namespaces)) return [];
  const detach: Choice = {
    label: "No longer depends on it",
    shortcut: "r",
    run: removal(relation, `${quoted(memory)} no longer depends on ${quoted(relation.target)}.`),
  };
  if (!successor || successor.id === memory.id) return [detach];
  const move: Choice = {
    label: "Depends on the successor",
    shortcut: "a",
    async run() {
      const takeBack = await link(memory, "DEPENDS_ON", successor.id, relation.target.id);
      return {
        said: `${quoted(memory)} now depends on ${quoted(successor)}.`,
        undo: () => restore(relation).then((outcome) => takeBack().then(() => outcome)),
      };
    },
  };
  return [move, detach];
}

async function settleCandidate(memory: Memory, verdict: string, changes = {}): Promise<Outcome> {
  const path = `v1/candidates/${encodeURIComponent(memory.id)}`;
  let now = await api.put<EditedMemory>(path, { verdict, ...changes, if_version: memory.version });
  async function undo() {
    // Accepting made it certain, and its confidence is its place in the list.
    const { confidence } = memory;
    if (now.confidence !== confidence) {
      now = await api.patch(pathOf(memory), { confidence, if_version: now.version });
    }
    const before = Object.entries(memory).filter(([field]) => field in changes);
    await api.put(path, {
      verdict: "waiting",
      ...Object.fromEntries(before),
      if_version: now.version,
    });
    return { said: `Undone. ${quoted(memory)} waits again.` };
  }
  return { said: [`${quoted(now)} is ${verdict}.`, sideEffects(now)].flat().join(" "), undo };
}

export function choicesOfCandidate(memory: Memory, namespaces: Namespace[]): Choice[] {
  if (!canTend(memory, namespaces)) return [];
  const accept = (changes = {}) => settleCandidate(memory, "accepted", changes);
  const hasRule = memory.rules.length > 0;
  const noteOnly = {
    label: "Accept the note only",
    shortcut: "n",
    run: () => accept({ rules: [] }),
  };
  return [
    { label: hasRule ? "Accept with the rule" : "Accept", shortcut: "a", run: () => accept() },
    ...(hasRule ? [noteOnly] : []),
    {
      label: "Reword",
      shortcut: "e",
      draft: memory.content,
      run: (content) => accept({ content }),
    },
    { label: "Reject", shortcut: "r", run: () => settleCandidate(memory, "rejected") },
  ];
}

export function choicesInReview(memory: Memory, namespaces: Namespace[]): Choice[] {
  const keep = (label: string, shortcut: string, scope: Scope, whom: string): Choice => ({
    label,
    shortcut,
    warning: {
      question: `Keep ${quoted(memory)} for ${whom}?`,
      consequence: `It leaves the review, and is kept for ${whom} until it is changed or forgotten.`,
      forecast: (signal) => ifKept(memory, { scope }, signal),
    },
    async run() {
      await api.post(`${pathOf(memory)}/accept`, { scope });
      return { said: `Kept ${quoted(memory)} for ${whom}.` };
    },
  });
  const shared = memory.scope === "coding" ? "coding" : "shared";
  return [
    canWriteIn(memory.namespace, namespaces) && keep("Keep for the team", "a", shared, "the team"),
    isPrivate(memory) && keep("Keep personal", "p", "personal", "you alone"),
    canTend(memory, namespaces) && forget(memory),
  ].filter((choice) => choice !== false);
}
