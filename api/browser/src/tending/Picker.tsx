import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Memory, Page } from "../api/types";
import { useResource } from "../api/useResource";
import { findMemories } from "../log/search";
import { labelOf } from "../memories";
import { Standing } from "../memory/Standing";
import type { Query } from "../query";
import { Day } from "../ui/dates";
import { Loading, Problem } from "../ui/Problem";
import { useSettled } from "../ui/useSettled";

const FETCHED = 20;
const SHOWN = 6;

async function candidates(query: string, filters: Query, signal: AbortSignal): Promise<Memory[]> {
  const found = query
    ? findMemories(query, filters, FETCHED, signal)
    : api.get<Page<Memory>>("v1/decisions", { ...filters, limit: FETCHED }, signal);
  return (await found).items;
}

interface Props {
  /** The memory for which another is sought. */
  beside: Memory;
  /** Narrows what is fetched, as far as the server can tell what `fits`. */
  filters?: Query;
  fits?(candidate: Memory): boolean;
  picked?: Memory;
  onPick(memory: Memory): void;
}

/** Offers the latest decisions, or what a search finds. The one picked stays in sight. */
export function Picker({ beside, filters = {}, fits = () => true, picked, onPick }: Props) {
  const [text, setText] = useState("");
  const query = useSettled(text.trim());
  const { data, error, reload } = useResource(
    (signal) => candidates(query, { namespace: beside.namespace, ...filters }, signal),
    [query],
  );
  const fitting = (data ?? []).filter((each) => each.id !== beside.id && fits(each));
  const found = fitting.slice(0, SHOWN);
  const shown = picked && !found.some((each) => each.id === picked.id) ? [picked, ...found] : found;
  return (
    <>
      <input
        type="search"
        aria-label="Find a memory"
        placeholder="Find a memory"
        value={text}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <Problem error={error} onRetry={reload} />
      <fieldset class="picker" aria-label="Memories">
        {shown.map((each) => (
          <label key={each.id}>
            <input
              type="radio"
              name="picked"
              checked={each.id === picked?.id}
              onChange={() => onPick(each)}
            />
            <span>{labelOf(each)}</span>
            <Standing memory={each} unlessCurrent />
            <Day at={each.valid_from} />
          </label>
        ))}
        {data && shown.length === 0 && <p class="muted">Nothing to choose. Try other words.</p>}
        {!data && !error && <Loading />}
      </fieldset>
      {fitting.length > SHOWN && (
        <p class="muted">There are more. Type a title, a number or a few words.</p>
      )}
    </>
  );
}
