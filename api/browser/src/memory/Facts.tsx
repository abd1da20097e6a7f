import type { ComponentChildren } from "preact";
import type { Kind, MemoryDetail, Rendition } from "../api/types";
import { href } from "../route";
import { LocalDay } from "../ui/dates";
import { Ref } from "./Ref";

const KINDS: Record<Kind, string> = {
  notes: "A note",
  conversation: "A turn of a conversation",
  documents: "A document",
  commits: "A commit",
  code: "A file",
};
const FIELDS: Record<string, string> = {
  valid_from: "date",
  when: "when it applies",
  pinned: "pin",
};

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface Props {
  memory: MemoryDetail;
  urls: Rendition["urls"];
}

/** A source with no remote is named after a hash, which tells a reader nothing. */
function placeOf(source: string): string {
  const folder = source.match(/^[0-9a-f]{8}\/(.+)/)?.[1];
  if (folder) return `the folder ${folder}, outside git`;
  const local = source.match(/^local\/[0-9a-f]{12}(?:\/([^#]+))?/);
  if (local) return `${local[1] ? `${local[1]} in ` : ""}a repository with no remote`;
  return source.replace(/#(candidates|reviews)$/, "");
}

function Source({ memory: { kind, source, ref }, urls }: Props) {
  return (
    <Fact name="Source">
      {ref && <Ref name={ref} urls={urls} />}
      <span class="muted">
        {KINDS[kind]}
        {source && ` from ${placeOf(source)}`}
      </span>
    </Fact>
  );
}

function Files({ name, files }: { name: string; files: string[] }) {
  if (files.length === 0) return null;
  return (
    <Fact name={name}>
      {files.map((file) => (
        <code key={file}>{file}</code>
      ))}
    </Fact>
  );
}

export function Facts({ memory, urls }: Props) {
  const { namespace, tags, rejected_options, lifetime, overridden } = memory;
  return (
    <section aria-labelledby="details">
      <h2 id="details">Details</h2>
      <dl class="memory-facts">
        <Source memory={memory} urls={urls} />
        <Files name="Files" files={memory.files} />
        <Files name="Confirmed for" files={memory.confirmed_files} />
        {rejected_options.length > 0 && <Fact name="Rejected">{rejected_options.join("; ")}</Fact>}
        {tags.length > 0 && (
          <Fact name="Tags">
            {tags.map((tag) => (
              <a key={tag} class="badge" href={href("/decisions", { namespace, tag, show: "all" })}>
                {tag}
              </a>
            ))}
          </Fact>
        )}
        <Fact name="Scope">{memory.scope}</Fact>
        <Fact name="Lifetime">
          {lifetime}
          {lifetime !== "persistent" && <code>{memory[lifetime]}</code>}
        </Fact>
        <Fact name="Pinned">{memory.pinned ? "Yes: it comes first in every digest" : "No"}</Fact>
        {overridden.length > 0 && (
          <Fact name="Set by a person">
            {overridden.map((field) => FIELDS[field] ?? field).join(", ")}
            <span class="muted">
              An import leaves {overridden.length > 1 ? "these" : "this"} alone.
            </span>
          </Fact>
        )}
        <Fact name="Saved">
          <span>
            <LocalDay at={memory.recorded_at} /> by {memory.saved_by}
          </span>
        </Fact>
        <Fact name="Id">
          <code>{memory.id}</code>
        </Fact>
      </dl>
    </section>
  );
}
