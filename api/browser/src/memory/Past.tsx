import { api } from "../api/client";
import type { Edit, History } from "../api/types";
import { useResource } from "../api/useResource";
import { labelOf } from "../memories";
import { Day, LocalDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { MemoryLink } from "./MemoryLink";
import { Standing } from "./Standing";

function EditRow({ edit }: { edit: Edit }) {
  return (
    <li>
      <LocalDay at={edit.at} />
      <details>
        <summary>
          {edit.by} changed {edit.changed.join(", ").replaceAll("_", " ")}
        </summary>
        <p class="muted">Before, it was {edit.status} and read:</p>
        <blockquote>
          {edit.title && <strong>{edit.title}</strong>}
          <p>{edit.content}</p>
        </blockquote>
      </details>
    </li>
  );
}

/** What a memory replaced, what replaced it, and how it was edited. */
export function Past({ id }: { id: string }) {
  const { data, error, reload } = useResource(
    (signal) => api.get<History>(`v1/memories/${id}/history`, {}, signal),
    [id],
  );
  return (
    <section aria-labelledby="history">
      <h2 id="history">History</h2>
      <Problem error={error} onRetry={reload} />
      <ol class="memory-rows">
        {data?.chain.map((each) => (
          <li key={each.id}>
            <Day at={each.valid_from} />
            <div>
              {each.id === id ? (
                labelOf(each)
              ) : (
                <MemoryLink to={{ id: each.id, title: labelOf(each) }} />
              )}{" "}
              <Standing memory={each} />
            </div>
          </li>
        ))}
        {data?.edits.map((edit) => (
          <EditRow key={edit.at} edit={edit} />
        ))}
      </ol>
    </section>
  );
}
