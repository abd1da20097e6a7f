// From the log's address to its entries: a page of the list, or the answers to a search.

import { api } from "../api/client";
import type { Memory, Page, Recalled, Result } from "../api/types";
import { mentions } from "./matching";

export const FILTERS = ["status", "tag", "author", "scope", "since", "until"] as const;
const PAGE_SIZE = 50;
const SEARCH_RESULTS = 25;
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

async function search(namespace: string, selection: Selection, signal: AbortSignal) {
  const { tag, ...filters } = selection.filters;
  const request = {
    namespace,
    ...filters,
    tags: tag?.split(",").filter(Boolean),
    query: selection.search,
    decision: selection.everything ? undefined : true,
    limit: SEARCH_RESULTS,
  };
  const { results, warnings } = await api.ask<Recalled>("v1/recall", request, signal);
  const items = results.filter((each) => answers(each, selection.search));
  return { items, next: null, warnings };
}

export async function loadEntries(
  namespace: string,
  selection: Selection,
  signal: AbortSignal,
): Promise<Entries> {
  return { selection, ...(await (selection.search ? search : list)(namespace, selection, signal)) };
}
