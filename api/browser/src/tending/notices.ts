// What a write did besides what was asked, as sentences.

import type { EditedMemory, MemoryRef, SavedMemory } from "../api/types";

const PRIVATE = "private_text";
const LIST = new Intl.ListFormat("en-GB");

/** The fields whose names in the form differ from the API's. */
const LABELS: Record<string, string> = { content: "text", when: "“applies” line" };

export const fieldNames = (fields: string[]) =>
  LIST.format(fields.map((name) => LABELS[name] ?? name));

export const revivals = (revived: MemoryRef[]) =>
  revived.map((each) => `“${each.title}” is current again.`);

export function sideEffects(written: EditedMemory | SavedMemory): string[] {
  const { masked, revived } = written;
  const kinds = masked.filter((kind) => kind !== PRIVATE).map((kind) => kind.replaceAll("_", " "));
  const ignored = "ignored" in written ? written.ignored : [];
  return [
    ignored.length > 0 && `The ${fieldNames(ignored)} that you gave it went unused.`,
    kinds.length > 0 && `Some of it was masked: ${LIST.format(kinds)}.`,
    masked.includes(PRIVATE) && "The text that you marked private was left out.",
    ...revivals(revived),
  ].filter((sentence) => sentence !== false);
}
