// What a reader must know before trusting a memory.

import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import type { MemoryDetail } from "../api/types";
import { useAction } from "../api/useAction";
import { formatDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { MemoryLinks } from "./MemoryLink";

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

export function Banners(props: Props) {
  const { id, status, valid_to, stale, relations, rests_on_superseded } = props.memory;
  const successors = (partial: boolean) =>
    relations
      .filter((each) => each.type === "SUPERSEDES" && each.target.id === id)
      .filter((each) => each.partial === partial && (!partial || each.source.status === "current"))
      .map((each) => each.source);
  const rivals = relations
    .filter((each) => each.type === "CONTRADICTS" && status === "current")
    .map(({ source, target }) => (source.id === id ? target : source))
    .filter((other) => other.status === "current");
  const [whole, part] = [successors(false), successors(true)];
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
      {status !== "superseded" && part.length > 0 && (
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
