// What the views need to know of a memory, beyond its fields.

import type { Memory, Namespace, Scope, Status } from "./api/types";
import { canWrite } from "./session";

export const DECISION_TAG = "decision";
export const SCOPES: Scope[] = ["shared", "coding", "personal"];
export const STATUSES: Status[] = ["current", "proposed", "rejected", "superseded"];
const LABEL_CHARS = 110;

/** Its title, or else the start of its content. */
export function labelOf(memory: Memory): string {
  if (memory.title) return memory.title;
  const text = memory.content.trim().replace(/\s+/g, " ");
  if (text.length <= LABEL_CHARS) return text || "Untitled";
  return `${text.slice(0, LABEL_CHARS).replace(/ \S*$/, "")}…`;
}

/** Only its owner sees a private memory, and needs no more than the reader role to change it. */
export function isPrivate(memory: Memory): boolean {
  return memory.scope === "personal" || memory.lifetime === "session";
}

export function canTend(memory: Memory, namespace: Namespace): boolean {
  return canWrite(namespace) || isPrivate(memory);
}
