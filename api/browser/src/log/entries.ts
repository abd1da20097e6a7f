// From the log's address to its entries: a page of the list, or the answers to a search.

import { api } from "../api/client";
import type { Memory, Page, Recalled, Result } from "../api/types";
import { DECISION_TAG } from "../memories";
import { mentions } from "./matching";

export const FILTERS = ["status", "tag", "author", "scope", "since", "until"] as const;
const DECISION_KINDS = ["notes", "documents"];
const PAGE_SIZE = 50;
const SEARCH_RESULTS = 25;
const SIFTED_RESULTS = 100;
const LEAST_SCORE = 0.15;

export interface Selection {
  search: string;
  everything: boolean;
  cursor: string | null;
  filters: Partial<Record<(typeof FILTERS)[number], string>>;
}

export interface Entries extends Page<Memory | Result> {
  /** What they answer, which lags the address while the next ones load. */
  selection: Selection;
  warnings: string[];
}

export function selectionIn(query: URLSearchParams): Selection {
  const given = FILTERS.map((name) => [name, query.get(name)]).filter(([, value]) => value);
  return {
    search: query.get("q")?.trim() ?? "",
    everything: query.get("show") === "all",
    cursor: query.get("cursor"),
    filters: Object.fromEntries(given),
  };
}

function isDecision({ recognised_as, tags }: Memory): boolean {
  return (
    recognised_as === "decision" || recognised_as === "constraint" || tags.includes(DECISION_TAG)
  );
}

/** Meaning always finds a nearest memory, however far, and gives a half-typed word a low score. */
function answers({ score, title, content, passage }: Result, search: string): boolean {
  return score >= LEAST_SCORE || mentions([title, content, passage].join(" "), search);
}

async function list(namespace: string, selection: Selection, signal: AbortSignal) {
  const { tag, ...filters } = selection.filters;
  const query = { namespace, ...filters, tags: tag, cursor: selection.cursor, limit: PAGE_SIZE };
  const path = selection.everything ? "v1/memories" : "v1/decisions";
  return { ...(await api.get<Page<Memory>>(path, query, signal)), warnings: [] };
}

/** Recall has no filter for decisions, so they are picked from a longer list. */
async function search(namespace: string, selection: Selection, signal: AbortSignal) {
  const { tag, ...filters } = selection.filters;
  const request = {
    namespace,
    ...filters,
    tags: tag && [tag],
    query: selection.search,
    ...(selection.everything
      ? { limit: SEARCH_RESULTS }
      : { kind: DECISION_KINDS, limit: SIFTED_RESULTS }),
  };
  const { results, warnings } = await api.post<Recalled>("v1/recall", request, signal);
  const items = results
    .filter((each) => selection.everything || isDecision(each))
    .filter((each) => answers(each, selection.search));
  return { items: items.slice(0, SEARCH_RESULTS), next: null, warnings };
}

export async function loadEntries(
  namespace: string,
  selection: Selection,
  signal: AbortSignal,
): Promise<Entries> {
  return { selection, ...(await (selection.search ? search : list)(namespace, selection, signal)) };
}
