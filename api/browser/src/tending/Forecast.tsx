// What the server says that a write would change, shown before a person agrees to it.

import "./tending.css";
import { ApiError, api, mayPass } from "../api/client";
import type { Consequences, EditedMemory, Forgotten, Memory, MemoryRef } from "../api/types";
import type { Resource } from "../api/useResource";
import { counted } from "../ui/counted";
import { Problem } from "../ui/Problem";

const NAMED = 3;

/** A write waits for this, so that nobody agrees to it unseen. */
export const isForecast = ({ loading, error }: Resource<unknown>) => !loading && !error;

function named(memories: MemoryRef[]): string {
  const titles = memories.slice(0, NAMED).map((each) => `“${each.title}”`);
  const rest = memories.length - titles.length;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...titles, `${rest} more`] : titles);
}

export function inSentences(consequences: Consequences | null): string[] {
  if (!consequences) return [];
  const { statuses, dependants, relations, rules, candidates } = consequences;
  return [
    ...statuses.map((each) => `“${each.title}” will become ${each.status}.`),
    dependants.length > 0 &&
      `${named(dependants)} will lose something that ${dependants.length > 1 ? "they depend" : "it depends"} on.`,
    rules > 0 && `The check will no longer enforce its ${counted(rules, "rule")}.`,
    relations > 0 && `${counted(relations, "relation")} will go with it.`,
    candidates > 0 && `${counted(candidates, "candidate")} quoting it will be forgotten too.`,
  ].filter((sentence) => sentence !== false);
}

export async function ifForgotten({ id, namespace }: Memory, signal: AbortSignal) {
  const request = { namespace, memory: id, preview: true };
  return inSentences((await api.ask<Forgotten>("v1/forget", request, signal)).consequences);
}

/** For a promotion or an acceptance, which joins a duplicate where an edit is refused. */
export async function ifKept({ id }: Memory, changes: object, signal: AbortSignal) {
  const request = { ...changes, preview: true };
  try {
    const kept = await api.ask<EditedMemory>(`v1/memories/${id}`, request, signal, "PATCH");
    return inSentences(kept.consequences);
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) return [error.message];
    throw error;
  }
}

export function Forecast({ sentences }: { sentences: Resource<string[]> }) {
  const { data = [], loading, error, reload } = sentences;
  if (error) return <Problem error={error} onRetry={mayPass(error) ? reload : undefined} />;
  const isQuiet = loading || data.length === 0;
  return (
    <div class={isQuiet ? "forecast notice" : "forecast notice warning"} role="status">
      {isQuiet ? (
        <p>{loading ? "Finding what else will change…" : "Nothing else will change."}</p>
      ) : (
        <>
          <strong>What else will change</strong>
          <ul>
            {data.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}
