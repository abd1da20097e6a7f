// From the log's address to its entries: a page of the list, or the answers to a search.

import { api } from "../api/client";
import type { Memory, Page } from "../api/types";
import { type Found, findMemories, MOST_RESULTS } from "./search";

export const FILTERS = ["status", "tag", "author", "scope", "since", "until"] as const;
const PAGE_SIZE = 50;
const SEARCH_RESULTS = 25;

export interface Selection {
  search: string;
  everything: boolean;
  cursor: string | null;
  /** The most that a search may give. */
  results: number;
  filters: Partial<Record<(typeof FILTERS)[number], string>>;
}

export interface Entries extends Found {
  /** What they answer, which lags the address while the next ones load. */
  selection: Selection;
  next: string | null;
}

export function selectionIn(query: URLSearchParams): Selection {
  const given = FILTERS.map((name) => [name, query.get(name)]).filter(([, value]) => value);
  const results = Math.trunc(Number(query.get("results")));
  return {
    search: query.get("q")?.trim() ?? "",
    everything: query.get("show") === "all",
    cursor: query.get("cursor"),
    results: results > 0 ? Math.min(results, MOST_RESULTS) : SEARCH_RESULTS,
    filters: Object.fromEntries(given),
  };
}

export async function loadEntries(
  namespace: string,
  selection: Selection,
  signal: AbortSignal,
): Promise<Entries> {
  const { search, everything, cursor, results } = selection;
  const { tag, author, ...others } = selection.filters;
  const tags = tag?.split(",").filter(Boolean);
  const filters = { namespace, ...others, tags, author_contains: author };
  if (search) {
    const narrowed = { ...filters, decision: everything ? undefined : true };
    return { selection, next: null, ...(await findMemories(search, narrowed, results, signal)) };
  }
  const path = everything ? "v1/memories" : "v1/decisions";
  const page = await api.get<Page<Memory>>(path, { ...filters, cursor, limit: PAGE_SIZE }, signal);
  return { selection, ...page, isCut: false, warnings: [] };
}
