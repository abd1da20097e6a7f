import type { TopicSummary } from "../api/types";
import { href } from "../route";
import { counted } from "../ui/counted";

export const topicHref = (namespace: string, topic: string) =>
  href("/topics", { namespace, topic });

export const verbOf = (predicate: string) =>
  predicate === "STORES_IN" ? "stores data in" : predicate.toLowerCase().replaceAll("_", " ");

export const kindOf = ({ kind, category }: TopicSummary) =>
  category ?? (kind === "name" ? null : kind);

export function countOf({ memories, current }: TopicSummary): string {
  const all = counted(memories, "memory", "memories");
  return current === memories ? all : `${all}, ${current || "none"} current`;
}
