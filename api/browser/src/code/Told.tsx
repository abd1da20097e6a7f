// Asks what the hooks ask, as a preview, and shows the answer as an agent gets it.

import { api } from "../api/client";
import type { Context } from "../api/types";
import { useResource } from "../api/useResource";
import { memoryHref } from "../route";
import { counted } from "../ui/counted";
import { Loading, Problem } from "../ui/Problem";

// As in the client's hooks/injection.py.
const PROMPT_TOKENS = 700;
const DIGEST_TOKENS = 700;
const FILE_TOKENS = 400;
const QUERY_CHARS = 2000;

/** No branch has this name, so the notes of unfinished tasks stay out. */
export const NO_TASK = "HEAD";

export const atStart = { budget: DIGEST_TOKENS };
export const onOpening = (path: string) => ({ budget: FILE_TOKENS, files: [path], brief: true });
export const onPrompt = (prompt: string) => ({
  budget: PROMPT_TOKENS,
  query: [...prompt].slice(0, QUERY_CHARS).join(""),
});

function Answer({ context: { text, tokens, memory_ids } }: { context: Context }) {
  if (!text) return <p class="muted">Nothing.</p>;
  return (
    <>
      <pre class="code-told">{text}</pre>
      <p class="row muted">
        {counted(tokens, "token")}
        {memory_ids.length > 0 && " · Open"}
        {memory_ids.map((id, index) => (
          <a key={id} href={memoryHref(id)}>
            note {index + 1}
          </a>
        ))}
      </p>
    </>
  );
}

interface Props {
  title: string;
  namespace: string;
  question: object;
}

export function Told({ title, namespace, question }: Props) {
  const body = { namespace, task: NO_TASK, preview: true, ...question };
  const { data, error, loading, reload } = useResource(
    (signal) => api.ask<Context>("v1/context", body, signal),
    [JSON.stringify(body)],
  );
  return (
    <section class="code-section" aria-label={title} aria-busy={loading}>
      <h2>{title}</h2>
      <Problem error={error} onRetry={reload} />
      {!error && (data ? <Answer context={data} /> : <Loading />)}
    </section>
  );
}
