import { matcher, WORD } from "./matching";

export function Highlighted({ text, query }: { text: string; query: string }) {
  if (!query) return text;
  const matches = matcher(query);
  return <>{text.split(WORD).map((part) => (matches(part) ? <mark>{part}</mark> : part))}</>;
}
