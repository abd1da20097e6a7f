import type { MemoryDetail, Rendition } from "../api/types";
import { sectionKey } from "../markdown/sections";
import { memoryHref } from "../route";

/** Such as `../src/main.tf`, and unlike a label, or a path from the root of some site. */
const RELATIVE_FILE = /^(?![/#])[^:#?]*(\/|\.\w+)([#?]|$)/;

// A link's target may be any word, such as "constructor".
export const lookUp = (table: Record<string, string>, key: string) =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** Where a relative link leads: to a memory, or else to a file beside this one on its forge. */
export function destinationOf(
  address: string,
  { kind, ref }: MemoryDetail,
  { linked, urls }: Rendition,
): string | undefined {
  const id = lookUp(linked, address);
  if (id) return memoryHref(id, { section: sectionKey(address.split("#")[1] ?? "") });
  const file = kind === "documents" && ref && lookUp(urls, ref);
  // Azure DevOps has a file's path in the query, where no relative link can follow it.
  if (!file || file.includes("?") || !RELATIVE_FILE.test(address)) return undefined;
  return new URL(`./${address}`, file).href;
}
