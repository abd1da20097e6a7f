// Links to a text's headings. The address's own `#` is taken, so they go in its query.

import type { Token } from "markdown-it";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { currentRoute, hrefWith, useRoute } from "../route";

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Forges differ in how they spell a heading as an anchor, but all keep its letters and digits. */
export function sectionKey(anchor: string): string {
  return decoded(anchor)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** The key of each heading. As on GitHub, the second of one name ends in 1. */
export function sectionsOf(tokens: Token[]): Map<Token, string> {
  const sections = new Map<Token, string>();
  const seen = new Map<string, number>();
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "heading_open") continue;
    const parts = tokens[index + 1]?.children ?? [];
    const key = sectionKey(parts.map((part) => part.content).join(""));
    const earlier = seen.get(key) ?? 0;
    seen.set(key, earlier + 1);
    sections.set(token, earlier ? `${key}${earlier}` : key);
  }
  return sections;
}

function showSection(key: string) {
  const heading = document.querySelector<HTMLElement>(`[data-section="${CSS.escape(key)}"]`);
  heading?.scrollIntoView();
  heading?.focus({ preventScroll: true });
}

/** Goes to the section that the address names, once the text is there. */
export function useSection(isLoaded: boolean): void {
  const section = useRoute().query.get("section");
  useEffect(() => {
    if (isLoaded && section && !currentRoute().left) showSection(section);
  }, [isLoaded, section]);
}

export function SectionLink({ to, children }: { to: string; children: ComponentChildren }) {
  // A second click leaves the address as it is.
  const again = () => currentRoute().query.get("section") === to && showSection(to);
  return (
    <a href={hrefWith({ section: to })} onClick={again}>
      {children}
    </a>
  );
}
