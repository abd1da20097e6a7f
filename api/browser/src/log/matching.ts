export const WORD = /([\p{L}\p{N}]+)/u;
const ENDING = /(?<=.{3})(ing|ions?|ed|es|e|s)$/;
const LEAD_CHARS = 70;
const EXCERPT_CHARS = 320;
const COMMON = new Set(
  "a an and are as at be by do does for from how in is it of on or our that the to was we what when where which who why with".split(
    " ",
  ),
);

/** Tells the words that match a query's: by their start, since the last may be half typed. */
export function matcher(query: string): (word: string) => boolean {
  const stems = query
    .toLowerCase()
    .split(WORD)
    .filter((word, index) => index % 2 && !COMMON.has(word))
    .map((word) => word.replace(ENDING, ""));
  return (word) => {
    const lower = word.toLowerCase();
    return stems.some((stem) => (stem.length < 3 ? lower === stem : lower.startsWith(stem)));
  };
}

/** The start of `text`, or the part around its first match if that comes later. */
export function excerpt(text: string, query: string): string {
  const parts = text.replace(/\s+/g, " ").split(WORD);
  const first = Math.max(parts.findIndex(matcher(query)), 0);
  const before = parts.slice(0, first).join("");
  const lead = before.length > LEAD_CHARS ? before.slice(-LEAD_CHARS).replace(/^\S*/, "…") : before;
  const rest = lead + parts.slice(first).join("");
  return rest.length > EXCERPT_CHARS
    ? `${rest.slice(0, EXCERPT_CHARS).replace(/ \S{0,30}$/, "")}…`
    : rest;
}

export function mentions(text: string, query: string): boolean {
  return text.split(WORD).some(matcher(query));
}
