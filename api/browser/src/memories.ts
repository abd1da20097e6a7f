// What the views need to know of a memory, beyond its fields.

import type { Memory, Namespace, Scope, Status } from "./api/types";
import { canWriteIn } from "./session";

export const DECISION_TAG = "decision";
export const SCOPES: Scope[] = ["shared", "coding", "personal"];
export const STATUSES: Status[] = ["current", "proposed", "rejected", "superseded"];
const LABEL_CHARS = 110;
const LIFETIMES = ["session", "task", "persistent"];

type Placed = Pick<Memory, "namespace" | "scope" | "lifetime">;

/** Its title, or else the start of its content. */
export function labelOf(memory: Memory): string {
  if (memory.title) return memory.title;
  const text = memory.content.trim().replace(/\s+/g, " ");
  if (text.length <= LABEL_CHARS) return text || "Untitled";
  return `${text.slice(0, LABEL_CHARS).replace(/ \S*$/, "")}…`;
}

/** Only its owner sees a private memory, and needs no more than the reader role to change it. */
export function isPrivate(memory: Placed): boolean {
  return memory.scope === "personal" || memory.lifetime === "session";
}

export function canTend(memory: Placed, namespaces: Namespace[]): boolean {
  return isPrivate(memory) || canWriteIn(memory.namespace, namespaces);
}

/** A successor retires a memory only if it holds, and reaches the same readers for as long. */
export function canRetire(successor: Memory, old: Memory): boolean {
  if (successor.status !== "current" || successor.namespace !== old.namespace) return false;
  if (isPrivate(successor) !== isPrivate(old)) return false;
  if (successor.scope === "coding" && old.scope !== "coding") return false;
  const longer = LIFETIMES.indexOf(successor.lifetime) - LIFETIMES.indexOf(old.lifetime);
  if (longer !== 0) return longer > 0;
  return old.lifetime === "persistent" || successor[old.lifetime] === old[old.lifetime];
}
