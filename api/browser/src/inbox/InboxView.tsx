import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { ShowMore } from "../admin/ShowMore";
import { useGrowingList } from "../admin/useGrowingList";
import { api } from "../api/client";
import type { Concern, Memory, Namespace, Page } from "../api/types";
import { useResource } from "../api/useResource";
import { shellWord } from "../commands";
import { useRoute } from "../route";
import { canWrite } from "../session";
import { createStore } from "../store";
import { Command, Empty } from "../ui/Empty";
import { Problem } from "../ui/Problem";
import { announce } from "../ui/Toast";
import {
  CandidateCard,
  ContradictionCard,
  FoundationCard,
  ReviewCard,
  StaleCard,
  WrongCard,
} from "./cards";
import "./inbox.css";

const MOST_COUNTED = 100;
const SECTIONS = [
  {
    kind: "contradiction",
    title: "Contradictions",
    hint: "Both are current, so an agent may be told either.",
    Card: ContradictionCard,
  },
  {
    kind: "foundation",
    title: "Resting on a superseded decision",
    hint: "What they were built on no longer holds.",
    Card: FoundationCard,
  },
  {
    kind: "stale",
    title: "Possibly stale",
    hint: "The code that they speak of has moved on.",
    Card: StaleCard,
  },
  {
    kind: "wrong",
    title: "Often marked wrong",
    hint: "Agents are still told these.",
    Card: WrongCard,
  },
] as const;

/** How many things have been settled on this page. The lists and the count follow it. */
const settled = createStore(0);

/** How many things wait, up to 100. It is counted again in each view, which may have added some. */
export function useInboxCount(namespace: Namespace): number {
  const { name } = namespace;
  const { data } = useResource(
    async (signal) => {
      const query = { namespace: name, limit: MOST_COUNTED };
      const pages = await Promise.all(
        ["v1/inbox", "v1/review", "v1/candidates"].map((path) =>
          api.get<Page<unknown>>(path, query, signal),
        ),
      );
      return { name, count: pages.flatMap((page) => page.items).length };
    },
    [name, settled.use(), useRoute().path],
  );
  return data?.name === name ? Math.min(data.count, MOST_COUNTED) : 0;
}

function Section(props: { title: string; hint: string; children: ComponentChildren[] }) {
  const id = useId();
  if (!props.children.length) return null;
  return (
    <section class="inbox-section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{props.title}</h2>
        <span class="badge">{props.children.length}</span>
        <p class="muted">{props.hint}</p>
      </header>
      <ul>{props.children}</ul>
    </section>
  );
}

function NothingWaits({ namespace }: { namespace: Namespace }) {
  return (
    <Empty title="Nothing to settle">
      <p>
        Contradictions, decisions that rest on superseded ones and whatever waits for your review
        appear here.
      </p>
      {canWrite(namespace) && (
        <>
          <p>To catch what the code leaves behind as well, keep its map fresh:</p>
          <Command>{`teamlore import code . --namespace ${shellWord(namespace.name)}`}</Command>
        </>
      )}
    </Empty>
  );
}

export function InboxView({ namespace }: { namespace: Namespace }) {
  const version = settled.use();
  const concerns = useGrowingList<Concern>("v1/inbox", { namespace: namespace.name }, version);
  const review = useGrowingList<Memory>("v1/review", { namespace: namespace.name }, version);
  const candidates = useGrowingList<Memory>(
    "v1/candidates",
    { namespace: namespace.name },
    version,
  );
  const lists = [concerns, review, candidates];
  const view = useRef<HTMLDivElement>(null);
  const isEmpty = lists.every((list) => list.items?.length === 0);
  const reload = () => settled.set(settled.get() + 1);

  function onSettled(outcome: string, item: HTMLElement | null) {
    const items = [...(view.current?.querySelectorAll<HTMLElement>(".inbox-item") ?? [])];
    const at = item ? items.indexOf(item) : -1;
    (items[at + 1] ?? items[at - 1] ?? view.current)?.focus({ preventScroll: true });
    announce(outcome);
    reload();
  }

  return (
    <div class="inbox" ref={view} tabIndex={-1} aria-busy={lists.some((list) => list.loading)}>
      <header class="view-header">
        <h1>Inbox</h1>
        {!canWrite(namespace) && !isEmpty && (
          <p class="muted">Settling what the team shares takes the writer role.</p>
        )}
      </header>
      <Problem error={lists.find((list) => list.error)?.error} onRetry={reload} />
      {isEmpty && <NothingWaits namespace={namespace} />}
      {SECTIONS.map(({ kind, title, hint, Card }) => (
        <Section key={kind} title={title} hint={hint}>
          {(concerns.items ?? [])
            .filter((concern) => concern.kind === kind)
            .map((concern) => (
              <Card key={concern.id} concern={concern} onSettled={onSettled} />
            ))}
        </Section>
      ))}
      <ShowMore onClick={concerns.showMore} />
      <Section
        title="Waiting for review"
        hint="Nothing here is kept for the team until a person says so."
      >
        {(review.items ?? []).map((memory) => (
          <ReviewCard key={memory.id} memory={memory} onSettled={onSettled} />
        ))}
      </Section>
      <ShowMore onClick={review.showMore} />
      <Section
        title="Candidates"
        hint="Nobody is told these until they are accepted. Open one to reword it."
      >
        {(candidates.items ?? []).map((memory) => (
          <CandidateCard key={memory.id} memory={memory} onSettled={onSettled} />
        ))}
      </Section>
      <ShowMore onClick={candidates.showMore} />
    </div>
  );
}
