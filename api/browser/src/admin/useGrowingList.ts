import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Page } from "../api/types";
import { useResource } from "../api/useResource";
import { type Query, withQuery } from "../query";

const STEP = 50;

/**
 * The start of a list that changes under its reader: `reload` fetches all that is shown again.
 * `showMore` is there while the list has more.
 */
export function useGrowingList<T>(path: string, query: Query, version = 0) {
  const list = withQuery(path, query);
  const [grown, setGrown] = useState({ list, pages: 1 });
  const pages = grown.list === list ? grown.pages : 1;
  const { data, ...resource } = useResource(
    async (signal) => {
      const items: T[] = [];
      let cursor: string | null = null;
      for (let count = 0; count < pages && (count === 0 || cursor); count++) {
        const page: Page<T> = await api.get(path, { ...query, cursor, limit: STEP }, signal);
        items.push(...page.items);
        cursor = page.next;
      }
      return { list, items, hasMore: cursor !== null };
    },
    [list, pages, version],
  );
  const shown = data?.list === list ? data : undefined;
  const showMore = shown?.hasMore ? () => setGrown({ list, pages: pages + 1 }) : undefined;
  return { ...resource, items: shown?.items, showMore };
}
