import type { MemoryDetail } from "../api/types";
import { memoryHref } from "../route";

const OUTSIDE = /^(https?:\/\/|mailto:)/i;
// Relative links are resolved as if the records were pages under this address.
const RECORDS = "record://source/";

export const leadsOutside = (address: string) => OUTSIDE.test(address);

function refAt(address: string, from: string): string | undefined {
  try {
    const base = RECORDS + from.split("/").map(encodeURIComponent).join("/");
    const { href, pathname } = new URL(address, base);
    return href.startsWith(RECORDS) ? decodeURIComponent(pathname.slice(1)) : undefined;
  } catch {
    return undefined;
  }
}

/** Where in this page a relative link in `memory` leads: to the related memory with that ref. */
export function relatedHref(memory: MemoryDetail, address: string): string | undefined {
  const ref = refAt(address, memory.ref ?? "");
  const others = memory.relations
    .flatMap(({ source, target }) => [source, target])
    .filter((each) => each.id !== memory.id && each.ref);
  // A link may start above the folder that was imported, where refs start.
  const found =
    others.find((each) => each.ref === ref) ?? others.find((each) => ref?.endsWith(`/${each.ref}`));
  return found && memoryHref(found.id);
}
