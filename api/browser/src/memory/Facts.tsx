import type { ComponentChildren } from "preact";
import type { MemoryDetail } from "../api/types";
import { href } from "../route";
import { LocalDay } from "../ui/dates";

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Facts({ memory }: { memory: MemoryDetail }) {
  const { namespace, source, ref, files, tags, rejected_options, lifetime } = memory;
  const counts = Object.entries(memory.usage)
    .filter(([, count]) => count > 0)
    .map(([event, count]) => `${count.toLocaleString("en")} ${event}`);
  return (
    <section aria-labelledby="details">
      <h2 id="details">Details</h2>
      <dl class="memory-facts">
        <Fact name="Source">
          {ref && <code>{ref}</code>}
          <span class="muted">{[memory.kind, source].filter(Boolean).join(" from ")}</span>
        </Fact>
        {files.length > 0 && (
          <Fact name="Files">
            {files.map((file) => (
              <code key={file}>{file}</code>
            ))}
          </Fact>
        )}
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
        {memory.overridden.length > 0 && (
          <Fact name="Set by a person">{memory.overridden.join(", ")}</Fact>
        )}
        <Fact name="Saved">
          <span>
            <LocalDay at={memory.recorded_at} /> by {memory.saved_by}
          </span>
        </Fact>
        <Fact name="Usage">{counts.join(", ") || "None yet"}</Fact>
        <Fact name="Id">
          <code>{memory.id}</code>
        </Fact>
      </dl>
    </section>
  );
}
