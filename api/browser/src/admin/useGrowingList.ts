import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Page } from "../api/types";
import { useResource } from "../api/useResource";
import { type Query, withQuery } from "../query";

const STEP = 50;

/**
 * The start of a list that changes under its reader, so all that is shown is fetched again.
 * `page` is the last reply, for what it holds besides items. `showMore` is there while more follow.
 */
export function useGrowingList<P extends Page<unknown>>(path: string, query: Query) {
  const list = withQuery(path, query);
  const [grown, setGrown] = useState({ list, pages: 1 });
  const pages = grown.list === list ? grown.pages : 1;
  const { data, ...resource } = useResource(
    async (signal) => {
      const fetchPage = (cursor?: string) =>
        api.get<P>(path, { ...query, cursor, limit: STEP }, signal);
      let page = await fetchPage();
      const items: P["items"] = [...page.items];
      for (let count = 1; count < pages && page.next; count++) {
        page = await fetchPage(page.next);
        items.push(...page.items);
      }
      return { list, items, page };
    },
    [list, pages],
  );
  const shown = data?.list === list ? data : undefined;
  const showMore = shown?.page.next ? () => setGrown({ list, pages: pages + 1 }) : undefined;
  return { ...resource, items: shown?.items, page: shown?.page, showMore };
}
