import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { ShowMore } from "../admin/ShowMore";
import { useGrowingList } from "../admin/useGrowingList";
import type { Inbox, Memory, Namespace, Page } from "../api/types";
import { commandIn } from "../commands";
import { canWrite } from "../session";
import { Command, Empty } from "../ui/Empty";
import { firstClick } from "../ui/firstClick";
import { Loading, Problem } from "../ui/Problem";
import { ChoiceDialog } from "./ChoiceDialog";
import { CandidateCard, ConcernCard, ReviewCard } from "./cards";
import { formatCount, KINDS, type Kind, totalOf } from "./counts";
import { Item } from "./Item";
import { useCardFocus } from "./useCardFocus";
import { useSettling } from "./useSettling";
import "./inbox.css";

interface Card {
  id: string;
  kind: Kind;
  body: ComponentChildren;
}

/** The server's three lists as one, which shows once all have arrived. */
function useCards({ name: namespace }: Namespace) {
  const concerns = useGrowingList<Inbox>("v1/inbox", { namespace });
  const review = useGrowingList<Page<Memory>>("v1/review", { namespace });
  const candidates = useGrowingList<Page<Memory>>("v1/candidates", { namespace });
  const lists = [concerns, review, candidates];
  const cardsOf = (kind: Kind, Body: typeof ReviewCard, memories: Memory[] = []) =>
    memories.map((memory) => ({ id: memory.id, kind, body: <Body memory={memory} /> }));
  const cards: Card[] = [
    ...(concerns.items ?? []).map((each) => ({ ...each, body: <ConcernCard concern={each} /> })),
    ...cardsOf("review", ReviewCard, review.items),
    ...cardsOf("candidate", CandidateCard, candidates.items),
  ];
  const listOf = (kind: Kind) =>
    kind === "review" ? review : kind === "candidate" ? candidates : concerns;
  const hasArrived = lists.every((list) => list.items);
  return {
    cards: hasArrived ? cards : [],
    counts: hasArrived ? concerns.page?.counts : undefined,
    failed: lists.find((list) => list.error),
    showMoreOf: (kind: Kind) => listOf(kind).showMore,
    reload: () => lists.map((list) => list.reload()),
  };
}

interface SectionProps {
  title: string;
  hint: string;
  count: number;
  showMore?(): void;
  children: ComponentChildren[];
}

function Section({ title, hint, count, showMore, children }: SectionProps) {
  const id = useId();
  if (!count && !children.length) return null;
  return (
    <section class="inbox-section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <span class="badge">{formatCount(count)}</span>
        <p class="muted">{hint}</p>
      </header>
      <ul>{children}</ul>
      <ShowMore onClick={children.length < count ? showMore : undefined} />
    </section>
  );
}

function NothingWaits({ namespace }: { namespace: Namespace }) {
  return (
    <Empty title="Nothing to settle">
      <p>
        Candidates, contradictions, decisions that rest on superseded ones and whatever waits for
        your review appear here.
      </p>
      {canWrite(namespace) && (
        <>
          <p>To draw candidates, and catch what the code leaves behind, run this now and then:</p>
          <Command>{commandIn(namespace.name, "import")}</Command>
        </>
      )}
    </Empty>
  );
}

function Guide({ namespace }: { namespace: Namespace }) {
  if (!canWrite(namespace)) {
    return <p class="muted">Settling what the team shares takes the writer role.</p>;
  }
  return (
    <p class="muted inbox-keys">
      <kbd>j</kbd> <kbd>k</kbd> move, the key on a button presses it, <kbd>u</kbd> undoes
    </p>
  );
}

export function InboxView({ namespace }: { namespace: Namespace }) {
  const { cards, counts, failed, showMoreOf, reload } = useCards(namespace);
  const { busy, error, said, gone, dialog, choose, undoLast, undoLabel } = useSettling(
    namespace,
    cards.map((card) => card.id),
  );
  const waiting = cards.filter((card) => !gone.includes(card.id));
  const { view, focusOnReturn } = useCardFocus(waiting.map((card) => card.id));
  const total = counts && totalOf(counts);

  return (
    <div class="inbox" ref={view} tabIndex={-1}>
      <header class="view-header">
        <h1>Inbox</h1>
        {!!total && <Guide namespace={namespace} />}
      </header>
      <Problem error={failed?.error} onRetry={reload} />
      {!counts && !failed && <Loading />}
      {total === 0 && !waiting.length && <NothingWaits namespace={namespace} />}
      {counts &&
        KINDS.map(({ kind, ...words }) => (
          <Section key={kind} {...words} count={counts[kind]} showMore={showMoreOf(kind)}>
            {waiting
              .filter((card) => card.kind === kind)
              .map(({ id, body }) => (
                <Item key={id} id={id} busy={busy} choose={(choice) => choose(id, choice)}>
                  {body}
                </Item>
              ))}
          </Section>
        ))}
      <div class={said || error ? "inbox-outcome" : "visually-hidden"}>
        <Problem error={error} />
        <p role="status">{!error && said}</p>
        {undoLabel && (
          <button
            type="button"
            class="button"
            aria-disabled={busy}
            aria-keyshortcuts="u"
            onClick={firstClick(() => undoLast(focusOnReturn))}
          >
            {undoLabel}
          </button>
        )}
      </div>
      {dialog && <ChoiceDialog {...dialog} />}
    </div>
  );
}
