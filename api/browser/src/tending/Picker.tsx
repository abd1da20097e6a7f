import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Memory, Page, Recalled } from "../api/types";
import { useResource } from "../api/useResource";
import { labelOf } from "../memories";
import type { Query } from "../query";
import { Day } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { StatusBadge } from "../ui/StatusBadge";
import { useSettled } from "../ui/useSettled";

const FETCHED = 20;
const SHOWN = 6;

async function candidates(
  namespace: string,
  query: string,
  filters: Query,
  signal: AbortSignal,
): Promise<Memory[]> {
  const request = { namespace, ...filters, limit: FETCHED };
  if (!query) return (await api.get<Page<Memory>>("v1/decisions", request, signal)).items;
  return (await api.ask<Recalled>("v1/recall", { ...request, query }, signal)).results;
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
  const { data, error } = useResource(
    (signal) => candidates(beside.namespace, query, filters, signal),
    [query],
  );
  const found = (data ?? []).filter((each) => each.id !== beside.id && fits(each)).slice(0, SHOWN);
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
      <Problem error={error} />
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
            {each.status !== "current" && <StatusBadge status={each.status} />}
            <Day at={each.valid_from} />
          </label>
        ))}
        {data && shown.length === 0 && <p class="muted">Nothing to choose. Try other words.</p>}
      </fieldset>
    </>
  );
}
