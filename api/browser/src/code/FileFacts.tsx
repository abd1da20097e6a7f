import { api } from "../api/client";
import type { Briefing } from "../api/types";
import { useResource } from "../api/useResource";
import { labelOf } from "../memories";
import { MemoryLink } from "../memory/MemoryLink";
import { counted } from "../ui/counted";
import { Day } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { StatusBadge } from "../ui/StatusBadge";
import { Paths } from "./Path";
import { NO_TASK, onOpening, Told } from "./Told";

function About({ namespace, briefing }: { namespace: string; briefing: Briefing }) {
  const { digest, summary, lines, dependants, tests, changes_with, history } = briefing;
  const related = Object.entries({
    "Used by": dependants,
    "Tested by": tests,
    "Usually changes with": changes_with,
  }).filter(([, paths]) => paths.length > 0);
  return (
    <>
      {(digest || related.length > 0) && (
        <section class="code-section" aria-labelledby="about">
          <h2 id="about">About the file</h2>
          {digest && (
            <p>
              {summary} <span class="muted">{counted(lines, "line")}</span>
            </p>
          )}
          {related.map(([name, paths]) => (
            <div key={name}>
              <h3>{name}</h3>
              <Paths namespace={namespace} paths={paths} />
            </div>
          ))}
        </section>
      )}
      {history.length > 0 && (
        <section class="code-section" aria-labelledby="history">
          <h2 id="history">History</h2>
          <ul class="code-list">
            {history.map((memory) => (
              <li key={memory.id} class="code-title">
                <MemoryLink to={{ id: memory.id, title: labelOf(memory) }} />
                {memory.status !== "current" && <StatusBadge status={memory.status} />}
                <span class="muted">
                  <Day at={memory.valid_from} />
                </span>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

export function FileFacts({ namespace, path }: { namespace: string; path: string }) {
  const asked = { namespace, path: `./${path}`, task: NO_TASK, preview: true };
  const { data, error, reload } = useResource(
    (signal) => api.ask<Briefing>("v1/why", asked, signal),
    [namespace, path],
  );
  return (
    <div class="code-sections">
      <Told
        title="An agent that opens it is told"
        namespace={namespace}
        question={onOpening(path)}
      />
      <Problem error={error} onRetry={reload} />
      {data && <About namespace={namespace} briefing={data} />}
    </div>
  );
}
