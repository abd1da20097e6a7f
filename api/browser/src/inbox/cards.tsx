import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Concern, Memory, MemoryRef, Relation } from "../api/types";
import { provenanceOf } from "../relations";
import { memoryHref } from "../route";
import { useSession } from "../session";
import { StatusBadge } from "../ui/StatusBadge";
import {
  type Choice,
  choicesIfStale,
  choicesInReview,
  choicesOfCandidate,
  choicesOfFoundation,
  choicesToKeepBoth,
  choicesToPrefer,
} from "./choices";
import { Choices, Item, type ItemProps } from "./Item";
import { Statement } from "./Statement";

export type ConcernProps = ItemProps & { concern: Concern };

const SHORT_COMMIT = 10;

function Grounds({ label, text, id }: { label: string; text: string | null; id?: string }) {
  return (
    <p class="grounds" id={id}>
      <span>{label}</span>
      {text}
    </p>
  );
}

function Evidence({ relation, id }: { relation: Relation; id?: string }) {
  return <Grounds label={provenanceOf(relation)} text={relation.evidence} id={id} />;
}

function Side({ memory, against }: { memory: Memory; against: Memory }) {
  const { namespaces } = useSession();
  const id = useId();
  return (
    <div class="inbox-side">
      <Statement memory={memory} against={against} id={id} />
      <Choices of={choicesToPrefer(memory, against, namespaces)} about={id} />
    </div>
  );
}

export function ContradictionCard({ concern, onSettled }: ConcernProps) {
  const { namespaces } = useSession();
  const id = useId();
  const { memory, other, relation } = concern;
  if (!other || !relation) return null;
  const isOlder = Date.parse(memory.valid_from) <= Date.parse(other.valid_from);
  const [older, newer] = isOlder ? [memory, other] : [other, memory];
  return (
    <Item onSettled={onSettled}>
      <div class="inbox-sides">
        <Side memory={older} against={newer} />
        <Side memory={newer} against={older} />
      </div>
      <footer>
        <Evidence relation={relation} id={id} />
        <Choices of={choicesToKeepBoth(concern, namespaces)} about={id} />
      </footer>
    </Item>
  );
}

function Step({ label, memory }: { label: string; memory: MemoryRef }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>
        <a href={memoryHref(memory.id)}>{memory.title}</a> <StatusBadge status={memory.status} />
      </dd>
    </>
  );
}

export function FoundationCard({ concern, onSettled }: ConcernProps) {
  const { namespaces } = useSession();
  const id = useId();
  const { memory, relation, successor } = concern;
  if (!relation) return null;
  return (
    <Item onSettled={onSettled}>
      <div class="inbox-sides">
        <div class="inbox-side">
          <Statement memory={memory} id={id} />
        </div>
        <dl class="inbox-side succession">
          <Step label="Depends on" memory={relation.target} />
          {successor && <Step label="Which gave way to" memory={successor} />}
        </dl>
      </div>
      <footer>
        <Evidence relation={relation} />
        <Choices of={choicesOfFoundation(concern, namespaces)} about={id} />
      </footer>
    </Item>
  );
}

interface MemoryCardProps extends ItemProps {
  memory: Memory;
  choices: Choice[];
  /** Why it is in the inbox. */
  children: ComponentChildren;
}

function MemoryCard({ memory, choices, onSettled, children }: MemoryCardProps) {
  const id = useId();
  return (
    <Item onSettled={onSettled}>
      <div class="inbox-side">
        <Statement memory={memory} id={id} />
      </div>
      <footer>
        {children}
        <Choices of={choices} about={id} />
      </footer>
    </Item>
  );
}

export function StaleCard({ concern: { memory }, onSettled }: ConcernProps) {
  const { namespaces } = useSession();
  return (
    <MemoryCard memory={memory} choices={choicesIfStale(memory, namespaces)} onSettled={onSettled}>
      <Grounds label="What changed" text={memory.stale} />
    </MemoryCard>
  );
}

export function WrongCard({ concern: { memory }, onSettled }: ConcernProps) {
  const { namespaces } = useSession();
  return (
    <MemoryCard memory={memory} choices={choicesIfStale(memory, namespaces)} onSettled={onSettled}>
      <Grounds
        label="Since it was last confirmed or edited"
        text="Marked wrong at least twice, and more often than helpful."
      />
    </MemoryCard>
  );
}

export function CandidateCard({ memory, onSettled }: ItemProps & { memory: Memory }) {
  const { namespaces } = useSession();
  return (
    <MemoryCard
      memory={memory}
      choices={choicesOfCandidate(memory, namespaces)}
      onSettled={onSettled}
    >
      <div class="grounds">
        {memory.evidence?.map(({ kind, ref, text }) => (
          <Grounds
            key={ref}
            label={`${kind} ${kind === "commit" ? ref.slice(0, SHORT_COMMIT) : ref}`}
            text={text}
          />
        ))}
        {memory.rules?.map(({ kind, value }) => (
          <Grounds
            key={value}
            label="The rule, which would stop changes"
            text={`${kind} ${value}`}
          />
        ))}
      </div>
    </MemoryCard>
  );
}

export function ReviewCard({ memory, onSettled }: ItemProps & { memory: Memory }) {
  const { namespaces } = useSession();
  const origin =
    memory.lifetime === "task"
      ? `The task ${memory.task}.`
      : "One of your prompts or sessions. Only you see it so far.";
  return (
    <MemoryCard memory={memory} choices={choicesInReview(memory, namespaces)} onSettled={onSettled}>
      <Grounds label="Where it came from" text={origin} />
    </MemoryCard>
  );
}
