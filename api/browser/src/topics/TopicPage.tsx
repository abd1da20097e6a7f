import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { ApiError, api } from "../api/client";
import type { Mention, Topic } from "../api/types";
import { useResource } from "../api/useResource";
import { Paths } from "../code/Path";
import { MemoryLink } from "../memory/MemoryLink";
import { href } from "../route";
import { counted } from "../ui/counted";
import { Day } from "../ui/dates";
import { Empty } from "../ui/Empty";
import { Loading, Problem } from "../ui/Problem";
import { StatusBadge } from "../ui/StatusBadge";
import { Facts } from "./Facts";
import { Caveats, holds, Quote, Source } from "./Source";
import { countOf, kindOf, topicHref, verbOf } from "./words";

function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Timeline({ mentions }: { mentions: Mention[] }) {
  return (
    <ol class="topic-timeline">
      {mentions.map((mention) => (
        <li key={mention.memory.id} class={holds(mention) ? "holds" : undefined}>
          <Day at={mention.memory.valid_from} />
          <div>
            <p class="topic-claim">
              <Source mention={mention} />
            </p>
            <Quote mention={mention} />
            <Caveats mention={mention} />
          </div>
        </li>
      ))}
    </ol>
  );
}

function OverTime({ topic: { mentions, memories } }: { topic: Topic }) {
  const central = mentions.filter((each) => each.sentence);
  const passing = mentions.filter((each) => !each.sentence);
  return (
    <Section title="Decisions and notes">
      {central.length > 0 && <Timeline mentions={central} />}
      {passing.length > 0 && (
        <details open={central.length === 0}>
          <summary>Named in passing by {counted(passing.length, "memory", "memories")}</summary>
          <Timeline mentions={passing} />
        </details>
      )}
      {memories > mentions.length && <p class="muted">These are the latest {mentions.length}.</p>}
    </Section>
  );
}

function Dependants({ namespace, topic }: { namespace: string; topic: Topic }) {
  const { needed_by, resting, importers } = topic;
  return (
    <Section title="What depends on it">
      {needed_by.length + resting.length + importers.length === 0 && (
        <p class="muted">No fact, decision or import says that anything does.</p>
      )}
      <ul class="topic-rows">
        {needed_by.map(({ subject, predicate, target, source }) => (
          <li key={subject} class="topic-claim">
            <a href={topicHref(namespace, subject)}>{subject}</a>{" "}
            <span class="muted">
              {verbOf(predicate)} {target}
            </span>
            {source.standing === "doubtful" && <span class="badge warning">In doubt</span>}
          </li>
        ))}
        {resting.map(({ memory, on }) => (
          <li key={memory.id + on.id}>
            <p class="topic-claim">
              <MemoryLink to={memory} />
            </p>
            <p class="muted">
              Rests on <MemoryLink to={on} />
              {on.status !== "current" && <StatusBadge status={on.status} />}
            </p>
          </li>
        ))}
        {importers.length > 0 && (
          <li>
            <p class="topic-claim">Imported by {counted(importers.length, "file")}</p>
            <Paths namespace={namespace} paths={importers} most={12} />
          </li>
        )}
      </ul>
    </Section>
  );
}

function Known({ namespace, topic }: { namespace: string; topic: Topic }) {
  const standing = topic.facts.filter((each) => holds(each.source));
  const others = topic.facts.filter((each) => !holds(each.source));
  return (
    <div class="topic-columns">
      <OverTime topic={topic} />
      <div>
        {Object.entries({ "Facts that hold": standing, "Facts that do not hold": others }).map(
          ([title, facts]) =>
            facts.length > 0 && (
              <Section key={title} title={title}>
                <Facts namespace={namespace} facts={facts} />
              </Section>
            ),
        )}
        <Dependants namespace={namespace} topic={topic} />
      </div>
    </div>
  );
}

export function TopicPage({ namespace, name }: { namespace: string; name: string }) {
  const { data, error, reload } = useResource(
    (signal) => api.get<Topic>("v1/topic", { namespace, topic: name }, signal),
    [namespace, name],
  );
  // Only the query has changed, so the shell does not take this for a new page.
  useLayoutEffect(() => {
    document.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  const topic = error ? undefined : data;
  return (
    <div class="stack">
      <header class="topic-header">
        <a href={href("/topics", { namespace })}>All topics</a>
        <h1>{topic?.name ?? name}</h1>
        {topic && (
          <p class="muted">{[kindOf(topic), countOf(topic)].filter(Boolean).join(" · ")}</p>
        )}
      </header>
      {error instanceof ApiError && error.status === 404 ? (
        <Empty title="No note or document names this topic" />
      ) : (
        <Problem error={error} onRetry={reload} />
      )}
      {!data && !error && <Loading />}
      {topic && <Known namespace={namespace} topic={topic} />}
    </div>
  );
}
