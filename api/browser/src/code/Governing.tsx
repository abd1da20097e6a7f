// The guidance and the rules on a file or a folder, each with its reasons.

import type { Coverage, Guidance } from "../api/types";
import { shellWord } from "../commands";
import { labelOf } from "../memories";
import { MemoryLink } from "../memory/MemoryLink";
import { CodeSpans } from "../ui/CodeSpans";
import { counted } from "../ui/counted";
import { Command } from "../ui/Empty";
import { Rule } from "../ui/Rule";

function Item({ guidance, of }: { guidance: Guidance; of: Coverage }) {
  const { memory, files, reasons } = guidance;
  return (
    <li>
      <p class="code-title">
        <MemoryLink to={{ id: memory.id, title: labelOf(memory) }} />
        {of.entries.length > 0 && files > 0 && (
          <span class="badge">
            {files > 1 && files === of.files ? "All files" : counted(files, "file")}
          </span>
        )}
        {memory.scope === "personal" && <span class="badge accent">Personal</span>}
        {memory.stale && <span class="badge warning">Possibly stale</span>}
      </p>
      {reasons.map(({ text, inherited_from }) => (
        <p key={text} class="muted">
          {inherited_from && (
            <>
              From <MemoryLink to={inherited_from} />, which it replaced:{" "}
            </>
          )}
          <CodeSpans text={text} />
        </p>
      ))}
    </li>
  );
}

function List({ guidance, of }: { guidance: Guidance[]; of: Coverage }) {
  return (
    <ul class="code-list">
      {guidance.map((each) => (
        <Item key={each.memory.id} guidance={each} of={of} />
      ))}
    </ul>
  );
}

function None({ namespace, path }: { namespace: string; path: string }) {
  const place = `--file ${shellWord(path || "PATH")} --namespace ${shellWord(namespace)}`;
  return (
    <>
      <p class="muted">No guidance governs this. To add some, from the repository's root:</p>
      <Command>{`teamlore save "WHAT TO KNOW" ${place}`}</Command>
    </>
  );
}

export function Governing({ namespace, coverage }: { namespace: string; coverage: Coverage }) {
  const { path, guidance, left_out, rules } = coverage;
  const firm = guidance.filter((each) => each.files > 0);
  const weak = guidance.filter((each) => each.files === 0);
  return (
    <div class="code-sections">
      {rules.length > 0 && (
        <section class="code-section" aria-labelledby="rules">
          <h2 id="rules">Rules</h2>
          <ul class="code-list">
            {rules.map(({ memory, rule }) => (
              <li key={JSON.stringify([memory.id, rule])}>
                <p>
                  <Rule rule={rule} />
                </p>
                <p class="muted">
                  From <MemoryLink to={memory} />
                </p>
              </li>
            ))}
          </ul>
        </section>
      )}
      <section class="code-section" aria-labelledby="guidance">
        <h2 id="guidance">Guidance</h2>
        {firm.length > 0 ? (
          <List guidance={firm} of={coverage} />
        ) : (
          <None namespace={namespace} path={path} />
        )}
        {weak.length > 0 && (
          <details>
            <summary>{weak.length} more, too weakly linked to tell an agent unasked</summary>
            <List guidance={weak} of={coverage} />
          </details>
        )}
        {left_out > 0 && <p class="muted">{left_out} more are not shown.</p>}
      </section>
    </div>
  );
}
