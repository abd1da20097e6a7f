import { api } from "../api/client";
import type { Page, TopicSummary } from "../api/types";
import { useResource } from "../api/useResource";
import { importCommand } from "../commands";
import { setQuery, useRoute } from "../route";
import { Day } from "../ui/dates";
import { Command, Empty } from "../ui/Empty";
import { Loading, Problem } from "../ui/Problem";
import { useTyped } from "../ui/useTyped";
import { countOf, kindOf, topicHref } from "./words";

const LISTED = 120;

function Search({ value }: { value: string }) {
  const typed = useTyped(value, (q) => setQuery({ q }, { replace: true }));
  return (
    <input
      id="search"
      class="topics-search"
      type="search"
      aria-label="Find a topic"
      placeholder="Find a topic"
      autocomplete="off"
      {...typed}
    />
  );
}

function Card({ namespace, topic }: { namespace: string; topic: TopicSummary }) {
  const kind = kindOf(topic);
  return (
    <li class="card">
      <p>
        <a href={topicHref(namespace, topic.name)} data-item>
          {topic.name}
        </a>
        {kind && <span class="badge">{kind}</span>}
      </p>
      <p class="muted">
        <span>{countOf(topic)}</span>
        <Day at={topic.latest} />
      </p>
    </li>
  );
}

function None({ namespace, search }: { namespace: string; search: string }) {
  if (search) return <Empty title="No topic matches" />;
  return (
    <Empty title="No topics yet">
      <p>Topics are the technologies and services that decisions and notes name. Import some:</p>
      <Command>{importCommand(namespace)}</Command>
    </Empty>
  );
}

export function TopicList({ namespace }: { namespace: string }) {
  const search = useRoute().query.get("q") ?? "";
  const { data, error, loading, reload } = useResource(
    (signal) =>
      api.get<Page<TopicSummary>>("v1/topics", { namespace, search, limit: LISTED }, signal),
    [namespace, search],
  );
  return (
    <div class="stack">
      <header class="view-header">
        <h1>Topics</h1>
        <Search value={search} />
      </header>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Loading />}
      {data && !error && (
        <div class="stack" aria-busy={loading}>
          {data.items.length === 0 && !loading && <None namespace={namespace} search={search} />}
          <ol class="topics" aria-label="Topics">
            {data.items.map((topic) => (
              <Card key={topic.name} namespace={namespace} topic={topic} />
            ))}
          </ol>
          {data.next && <p class="muted">These are the first {LISTED}. Search for the others.</p>}
        </div>
      )}
    </div>
  );
}
