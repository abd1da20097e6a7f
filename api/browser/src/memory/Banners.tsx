// What a reader must know before trusting a memory.

import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import type { MemoryDetail, MemoryRef } from "../api/types";
import { useAction } from "../api/useAction";
import { showDay } from "../graph/state";
import { href } from "../route";
import { formatDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { MemoryLinks } from "./MemoryLink";
import type { Then } from "./then";

const CANDIDATES = {
  waiting: "No agent is told of it until a person accepts it.",
  rejected: "A person has rejected it, so no agent is told of it.",
  dormant: "It has too little evidence to be offered yet. No agent is told of it.",
  joined: "It has joined another candidate that says the same. No agent is told of it.",
};

interface Props {
  memory: MemoryDetail;
  canTend: boolean;
}

function Banner(props: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="notice warning" role="note">
      <p>
        <strong>{props.title}</strong> {props.children}
      </p>
      {props.action}
    </div>
  );
}

function Stale({ memory, canTend }: Props) {
  const { run, error } = useAction();
  const confirm = () => run(() => api.post(`v1/memories/${memory.id}/confirm`));
  const action = canTend && (
    <button type="button" class="button small" onClick={confirm}>
      It still holds
    </button>
  );
  return (
    <>
      <Banner title="Possibly stale:" action={action}>
        {memory.stale}
      </Banner>
      <Problem error={error} />
    </>
  );
}

function Candidate({ memory: { candidate, namespace } }: { memory: MemoryDetail }) {
  if (!candidate) return null;
  const action = candidate === "waiting" && (
    <a class="button small" href={href("/inbox", { namespace })}>
      Open the inbox
    </a>
  );
  return (
    <Banner title="A candidate." action={action}>
      {CANDIDATES[candidate]}
    </Banner>
  );
}

/** What is not known of that day, or else how today differs. */
function caveatOf(today: MemoryDetail, then: MemoryDetail | null): string {
  if (!then) return `It dates from ${formatDay(today.valid_from)}.`;
  if (today.undated) return "It is undated, and may not have existed yet.";
  if (then.status !== today.status) return `Today it is ${today.status}.`;
  if (then.status === "superseded" && !then.valid_to) {
    return "It was superseded on an unknown day, perhaps later.";
  }
  const isAmended = then.partly_superseded_by.length < today.partly_superseded_by.length;
  return isAmended ? "A part of it has been superseded since." : "";
}

function AsOf({ today, then }: { today: MemoryDetail; then: Then }) {
  return (
    <div class="notice accent" role="note">
      <p>
        <strong>As of {formatDay(then.day)}.</strong> {caveatOf(today, then.memory)} Its text,
        relations and history are today's.
      </p>
      <button type="button" class="button small" onClick={() => showDay(null)}>
        Show today
      </button>
    </div>
  );
}

function Warnings(props: Props) {
  const { id, title, status, valid_to, stale, relations, rests_on_superseded } = props.memory;
  // A successor is often a copy of the record, with its title left as it was.
  const distinct = (other: MemoryRef) =>
    other.title === title && other.ref ? { ...other, title: other.ref } : other;
  const part = props.memory.partly_superseded_by.map(distinct);
  const whole = relations
    .filter((each) => each.type === "SUPERSEDES" && each.target.id === id && !each.partial)
    .map((each) => distinct(each.source));
  const rivals = relations
    .filter((each) => each.type === "CONTRADICTS" && status === "current")
    .map(({ source, target }) => (source.id === id ? target : source))
    .filter((other) => other.status === "current");
  return (
    <>
      {status === "superseded" && (
        <Banner title="Superseded">
          {valid_to && `on ${formatDay(valid_to)} `}
          {whole.length > 0 && "by "}
          <MemoryLinks to={whole} />
        </Banner>
      )}
      {status !== "superseded" && valid_to && (
        <Banner title="Will be superseded">
          on {formatDay(valid_to)} by <MemoryLinks to={whole} />
        </Banner>
      )}
      {props.memory.status_as_written && (
        <Banner title="Its status was not understood:">{props.memory.status_as_written}</Banner>
      )}
      {part.length > 0 && (
        <Banner title="Partly superseded">
          by <MemoryLinks to={part} />
        </Banner>
      )}
      {rests_on_superseded.length > 0 && (
        <Banner title="Rests on something superseded:">
          <MemoryLinks to={rests_on_superseded} />
        </Banner>
      )}
      {rivals.length > 0 && (
        <Banner title="Contradicts">
          <MemoryLinks to={rivals} />
        </Banner>
      )}
      {stale && <Stale {...props} />}
    </>
  );
}

export function Banners({ memory, then, canTend }: Props & { then: Then | null }) {
  const shown = then ? then.memory : memory;
  return (
    <>
      {then && <AsOf today={memory} then={then} />}
      <Candidate memory={memory} />
      {shown && <Warnings memory={shown} canTend={canTend} />}
    </>
  );
}
