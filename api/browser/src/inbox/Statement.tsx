import type { Memory } from "../api/types";
import { memoryHref } from "../route";
import { CodeSpans } from "../ui/CodeSpans";
import { Day } from "../ui/dates";

const FILES_SHOWN = 3;
const WORD = /([\p{L}\p{N}]+(?:[.,'’]\p{N}+)*)/u;
const wordsOf = (text: string) => text.split(WORD).filter((_, index) => index % 2);

/** Marks the words that `other` lacks, if the two are alike enough for those to be the point. */
function Contrasted({ text, other = "" }: { text: string; other?: string }) {
  const shared = new Set(wordsOf(other.toLowerCase()));
  const isOwn = (word: string) => !shared.has(word.toLowerCase());
  const words = wordsOf(text);
  if (2 * words.filter(isOwn).length > words.length) return <CodeSpans text={text} />;
  const parts = text.split(WORD);
  return <>{parts.map((part, index) => (index % 2 && isOwn(part) ? <mark>{part}</mark> : part))}</>;
}

interface StatementProps {
  memory: Memory;
  id: string;
  against?: Memory;
}

/** What a memory says, who said it and when. */
export function Statement({ memory, id, against }: StatementProps) {
  const content = <Contrasted text={memory.content} other={against?.content} />;
  const place = against && against.namespace !== memory.namespace && memory.namespace;
  const facts = [
    !memory.candidate && (memory.captured ? `${memory.author}’s agent` : memory.author),
    memory.scope !== "shared" && memory.scope,
    memory.lifetime === "task" && `task ${memory.task}`,
    place,
    ...(memory.candidate ? memory.files.slice(0, FILES_SHOWN) : [memory.ref]),
  ];
  return (
    <div class={memory.candidate ? "statement whole" : "statement"}>
      <a id={id} class={memory.title ? "titled" : ""} href={memoryHref(memory.id)} data-opens>
        {memory.title ?? content}
      </a>
      {memory.title && <p class="gist">{content}</p>}
      <p class="byline">
        <Day at={memory.valid_from} />
        {facts.filter(Boolean).map((fact) => ` · ${fact}`)}
      </p>
    </div>
  );
}
