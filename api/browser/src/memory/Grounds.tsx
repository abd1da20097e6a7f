// What a memory holds besides its text: the rules that it enforces, and what it was drawn from.

import type { MemoryDetail, Evidence as Quotation, Rendition } from "../api/types";
import { Day } from "../ui/dates";
import { Rule } from "../ui/Rule";
import { Ref } from "./Ref";

const ORIGINS: Record<Quotation["kind"], string> = {
  commit: "Commit",
  changelog: "Changelog",
  comment: "Comment",
  pull: "Pull request",
  review: "Review",
};

function forceOf({ candidate, status, scope, lifetime, valid_from }: MemoryDetail): string {
  if (candidate) return "They would stop a change only if it were accepted.";
  if (status !== "current") return `They stop nothing, since it is ${status}.`;
  if (scope === "personal" || lifetime !== "persistent") {
    return "They stop nothing, since it is not a lasting memory of the team's.";
  }
  if (Date.parse(valid_from) > Date.now()) return "They stop nothing until it takes effect.";
  return "The check stops a change that breaks one.";
}

export function Rules({ memory }: { memory: MemoryDetail }) {
  if (memory.rules.length === 0) return null;
  return (
    <section class="memory-grounds card" aria-labelledby="rules">
      <h2 id="rules">Rules</h2>
      <p class="muted">{forceOf(memory)}</p>
      <ul>
        {memory.rules.map((rule) => (
          <li key={JSON.stringify(rule)}>
            <Rule rule={rule} />
            {rule.message && <p class="muted">{rule.message}</p>}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Evidence({ memory, urls }: { memory: MemoryDetail; urls: Rendition["urls"] }) {
  if (memory.evidence.length === 0) return null;
  return (
    <section class="memory-grounds card" aria-labelledby="evidence">
      <h2 id="evidence">Evidence</h2>
      <ul>
        {memory.evidence.map(({ kind, ref, text, at }) => (
          <li key={ref + text}>
            <p class="row muted">
              {ORIGINS[kind]} <Ref name={ref} urls={urls} /> {at && <Day at={at} />}
            </p>
            <blockquote>{text}</blockquote>
          </li>
        ))}
      </ul>
    </section>
  );
}
