import { useLayoutEffect } from "preact/hooks";

/** Names the tab, the most specific part first. */
export function useTitle(...parts: (string | undefined)[]): void {
  const title = [...parts, "Teamlore"].filter(Boolean).join(" · ");
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
}
