import { ApiError, api } from "../api/client";
import type { Checked, Finding, Memory } from "../api/types";
import { useResource } from "../api/useResource";
import { labelOf } from "../memories";
import { MemoryLink } from "../memory/MemoryLink";
import { CodeSpans } from "../ui/CodeSpans";
import { counted } from "../ui/counted";
import { Loading, Problem } from "../ui/Problem";
import { Rule } from "../ui/Rule";
import { StatusBadge } from "../ui/StatusBadge";
import { codeHref } from "./Path";
import { Trial } from "./Trial";

// As `teamlore check` words them.
const MEANINGS: Record<Finding["kind"], string> = {
  rule: "Breaks a rule",
  superseded: "Brings back what was replaced or rejected",
  dead_end: "Was tried before, and failed",
  stale: "Removes what a memory describes",
  governed: "Bears on this change",
};
const NO_DIFF = new Error("That is not a diff. Paste all that git diff prints.");

function Cited({ memory }: { memory: Memory }) {
  return (
    <>
      <MemoryLink to={{ id: memory.id, title: labelOf(memory) }} />{" "}
      {memory.status !== "current" && <StatusBadge status={memory.status} />}
    </>
  );
}

function Found({ namespace, finding }: { namespace: string; finding: Finding }) {
  const { kind, blocking, file, files, line, memory, successor, evidence, rule } = finding;
  return (
    <li>
      <h3 class="code-title">
        <span>{MEANINGS[kind]}</span>
        {blocking && <span class="badge danger">Blocking</span>}
      </h3>
      <p>
        <Cited memory={memory} />
      </p>
      {successor && (
        <p>
          What holds now: <Cited memory={successor} />
        </p>
      )}
      {rule && (
        <p>
          <Rule rule={rule} />
          {!blocking && ". This blocks unless the rest of the file has it."}
        </p>
      )}
      <p class="muted">
        <a href={codeHref(namespace, file)}>
          <code>{line ? `${file}:${line}` : file}</code>
        </a>
        {files.length > 1 && ` and ${files.length - 1} more`}: <CodeSpans text={evidence} />
      </p>
    </li>
  );
}

function summaryOf({ findings, files, dismissed }: Checked): string {
  const found = findings.length > 0 ? counted(findings.length, "finding") : "No findings";
  const blocking = findings.filter((each) => each.blocking).length;
  const others = Object.entries({ blocking, dismissed })
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `, ${count} ${name}`);
  return `${found} in ${counted(files, "changed file")}${others.join("")}`;
}

function Findings({ namespace, diff }: { namespace: string; diff: string }) {
  const { data, error, loading, reload } = useResource(
    (signal) => api.ask<Checked>("v1/check", { namespace, diff, preview: true }, signal),
    [namespace, diff],
  );
  if (error instanceof ApiError && error.status === 422) return <Problem error={NO_DIFF} />;
  if (error) return <Problem error={error} onRetry={reload} />;
  if (!data) return <Loading />;
  return (
    <section class="code-section" aria-label="Findings" aria-busy={loading}>
      <h2 aria-live="polite">{summaryOf(data)}</h2>
      {data.warnings.map((warning) => (
        <p key={warning} class="notice warning">
          {warning}
        </p>
      ))}
      <ul class="code-list">
        {data.findings.map((finding, index) => (
          <Found key={index} namespace={namespace} finding={finding} />
        ))}
      </ul>
    </section>
  );
}

export function DiffTrial({ namespace }: { namespace: string }) {
  return (
    <Trial label="Diff" namespace={namespace} placeholder="Paste what git diff prints">
      {(diff) =>
        diff.trim() ? (
          <Findings namespace={namespace} diff={diff} />
        ) : (
          <p class="muted">
            What <code>teamlore check</code> says of the change will appear here.
          </p>
        )
      }
    </Trial>
  );
}
