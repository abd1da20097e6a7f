// A person's search: first what the words name, such as "ADR 25", and then what they describe.

import { api } from "../api/client";
import type { Memory, Page, Recalled, Result } from "../api/types";
import type { Query } from "../query";
import { mentions } from "./matching";

export const MOST_RESULTS = 200;
const MOST_NAMED = 10;
const LONGEST_NAME = 300;
const LEAST_SCORE = 0.15;

export interface Found {
  items: (Memory | Result)[];
  /** The limit left out others that may match. */
  isCut: boolean;
  warnings: string[];
}

/** Meaning always finds a nearest memory, however far, and gives a half-typed word a low score. */
function answers({ score, title, content, passage }: Result, words: string): boolean {
  return score >= LEAST_SCORE || mentions([title, content, passage].join(" "), words);
}

async function findNamed(named: string, filters: Query, signal: AbortSignal): Promise<Memory[]> {
  if (named.length > LONGEST_NAME) return [];
  const query = { ...filters, named, limit: MOST_NAMED };
  return (await api.get<Page<Memory>>("v1/memories", query, signal)).items;
}

export async function findMemories(
  words: string,
  filters: Query,
  limit: number,
  signal: AbortSignal,
): Promise<Found> {
  // One more than is wanted tells whether there are others.
  const asked = Math.min(limit + 1, MOST_RESULTS);
  const request = { ...filters, query: words, limit: asked, browsing: true };
  const [named, { results, warnings }] = await Promise.all([
    findNamed(words, filters, signal),
    api.ask<Recalled>("v1/recall", request, signal),
  ]);
  const described = results.filter(
    (each) => answers(each, words) && !named.some(({ id }) => id === each.id),
  );
  const all = [...named, ...described];
  const last = results[asked - 1];
  const isCut = all.length > limit || (last !== undefined && answers(last, words));
  return { items: all.slice(0, limit), isCut, warnings };
}
