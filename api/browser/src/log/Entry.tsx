import type { Memory, Result } from "../api/types";
import { DECISION_TAG, labelOf } from "../memories";
import { Standing } from "../memory/Standing";
import { hrefWith, memoryHref } from "../route";
import { Day } from "../ui/dates";
import { Highlighted } from "./Highlighted";
import { excerpt } from "./matching";

const TAGS_SHOWN = 3;

function Marks({ memory, home }: { memory: Memory | Result; home: string }) {
  const shaky = "why" in memory && memory.rests_on_superseded.length > 0;
  return (
    <>
      {memory.namespace !== home && <span class="badge">{memory.namespace}</span>}
      {memory.scope === "personal" && <span class="badge accent">Personal</span>}
      {memory.pinned && <span class="badge accent">Pinned</span>}
      {memory.stale && <span class="badge warning">Possibly stale</span>}
      {shaky && <span class="badge warning">Rests on a superseded memory</span>}
    </>
  );
}

function Why({ result }: { result: Result }) {
  return (
    <p class="entry-why">
      <strong>Score {result.score.toFixed(2)}</strong> · {result.why.join(" · ")}
    </p>
  );
}

interface Props {
  memory: Memory | Result;
  search: string;
  /** The namespace that goes unsaid. */
  home: string;
}

export function Entry({ memory, search, home }: Props) {
  const label = labelOf(memory);
  const text = excerpt(("why" in memory && memory.passage) || memory.content, search);
  const authors = memory.authors.join(", ");
  const tags = memory.tags.filter((tag) => tag !== DECISION_TAG).slice(0, TAGS_SHOWN);
  return (
    <li class={`entry ${memory.status}`}>
      <div class="entry-title">
        <a href={memoryHref(memory.id)} data-item>
          <Highlighted text={label} query={search} />
        </a>
        <Marks memory={memory} home={home} />
      </div>
      <div class="entry-tags">
        {tags.map((tag) => (
          <a key={tag} class="badge" href={hrefWith({ tag, cursor: null })} tabIndex={-1}>
            {tag}
          </a>
        ))}
      </div>
      <div>
        <Standing memory={memory} />
      </div>
      <span class="entry-author" title={authors}>
        {authors}
      </span>
      <Day at={memory.valid_from} />
      {text !== label && (
        <p class="entry-text">
          <Highlighted text={text} query={search} />
        </p>
      )}
      {"why" in memory && <Why result={memory} />}
    </li>
  );
}
