// What a write did besides what was asked. Each sentence begins with a space, to follow another.

import type { EditedMemory, MemoryRef } from "../api/types";

export const revivals = (revived: MemoryRef[]) =>
  revived.map((each) => ` “${each.title}” is current again.`).join("");

export function sideEffects({ masked, revived }: EditedMemory): string {
  const kinds = masked.join(", ").replaceAll("_", " ");
  return (kinds && ` Masked or dropped: ${kinds}.`) + revivals(revived);
}
