// What each kind of card says: the memory, why it is in the inbox, and the choices.

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Concern, Memory, MemoryRef, Relation } from "../api/types";
import { provenanceOf } from "../relations";
import { memoryHref } from "../route";
import { useSession } from "../session";
import { Rule } from "../ui/Rule";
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
import { Choices } from "./Item";
import { Quotation } from "./Quotation";
import { Statement } from "./Statement";

function Grounds({ label, text, id }: { label: string; text: ComponentChildren; id?: string }) {
  return (
    <p class="grounds" id={id}>
      <span>{label}</span>
      {text}
    </p>
  );
}

function Provenance({ relation, id }: { relation: Relation; id?: string }) {
  return <Grounds label={provenanceOf(relation)} text={relation.evidence} id={id} />;
}

function Side({
  memory,
  against,
  shortcut,
}: {
  memory: Memory;
  against: Memory;
  shortcut: string;
}) {
  const { namespaces } = useSession();
  const id = useId();
  return (
    <div class="inbox-side">
      <Statement memory={memory} against={against} id={id} />
      <Choices of={choicesToPrefer(memory, against, shortcut, namespaces)} about={id} />
    </div>
  );
}

function ContradictionCard({ concern }: { concern: Concern }) {
  const { namespaces } = useSession();
  const id = useId();
  const { memory, other, relation } = concern;
  if (!other || !relation) return null;
  const isOlder = Date.parse(memory.valid_from) <= Date.parse(other.valid_from);
  const [older, newer] = isOlder ? [memory, other] : [other, memory];
  return (
    <>
      <div class="inbox-sides">
        <Side memory={older} against={newer} shortcut="1" />
        <Side memory={newer} against={older} shortcut="2" />
      </div>
      <footer>
        <Provenance relation={relation} id={id} />
        <Choices of={choicesToKeepBoth(concern, namespaces)} about={id} />
      </footer>
    </>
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

function FoundationCard({ concern }: { concern: Concern }) {
  const { namespaces } = useSession();
  const id = useId();
  const { memory, relation, successor } = concern;
  if (!relation) return null;
  return (
    <>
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
        <Provenance relation={relation} />
        <Choices of={choicesOfFoundation(concern, namespaces)} about={id} />
      </footer>
    </>
  );
}

interface MemoryCardProps {
  memory: Memory;
  choices: Choice[];
  /** Why it is in the inbox. */
  children: ComponentChildren;
}

function MemoryCard({ memory, choices, children }: MemoryCardProps) {
  const id = useId();
  return (
    <>
      <div class="inbox-side">
        <Statement memory={memory} id={id} />
      </div>
      <footer>
        {children}
        <Choices of={choices} about={id} />
      </footer>
    </>
  );
}

export function ConcernCard({ concern }: { concern: Concern }) {
  const { namespaces } = useSession();
  const { kind, memory } = concern;
  if (kind === "contradiction") return <ContradictionCard concern={concern} />;
  if (kind === "foundation") return <FoundationCard concern={concern} />;
  return (
    <MemoryCard memory={memory} choices={choicesIfStale(memory, namespaces)}>
      {kind === "stale" ? (
        <Grounds label="What changed" text={memory.stale} />
      ) : (
        <Grounds
          label="Since it was last confirmed or edited"
          text="Marked wrong at least twice, and more often than helpful."
        />
      )}
    </MemoryCard>
  );
}

export function CandidateCard({ memory }: { memory: Memory }) {
  const { namespaces } = useSession();
  return (
    <MemoryCard memory={memory} choices={choicesOfCandidate(memory, namespaces)}>
      <div class="evidence">
        {memory.evidence.map((each) => (
          <Quotation key={each.ref} of={each} candidate={memory.content} />
        ))}
        {memory.rules.map((rule) => (
          <Grounds
            key={JSON.stringify(rule)}
            label="The rule, which would stop changes"
            text={<Rule rule={rule} />}
          />
        ))}
      </div>
    </MemoryCard>
  );
}

export function ReviewCard({ memory }: { memory: Memory }) {
  const { namespaces } = useSession();
  const origin =
    memory.lifetime === "task"
      ? `The task ${memory.task}.`
      : "One of your prompts or sessions. Only you see it so far.";
  return (
    <MemoryCard memory={memory} choices={choicesInReview(memory, namespaces)}>
      <Grounds label="Where it came from" text={origin} />
    </MemoryCard>
  );
}
