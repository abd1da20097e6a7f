// The log's search box and filters. Each writes to the address, which the log then follows.

import { useId } from "preact/hooks";
import type { Memory } from "../api/types";
import { SCOPES, STATUSES } from "../memories";
import { setQuery } from "../route";
import { Segmented } from "../ui/Segmented";
import { useTyped } from "../ui/useTyped";
import { FILTERS, type Selection } from "./entries";

const KINDS = { decisions: "Decisions", all: "All memories" };

const narrow = (name: string, value: string | null, replace = false) =>
  setQuery({ [name]: value, cursor: null, results: null }, { replace });

export const clearFilters = () =>
  setQuery(Object.fromEntries([...FILTERS, "cursor"].map((name) => [name, null])));

const useTypedFilter = (name: string, value = "") =>
  useTyped(value, (text) => narrow(name, text, value !== ""));

interface FilterProps {
  name: (typeof FILTERS)[number];
  label: string;
  filters: Selection["filters"];
}

function Choice({ name, label, filters, options }: FilterProps & { options: string[] }) {
  const id = useId();
  return (
    <div class="filter" data-active={name in filters}>
      <label for={id}>{label}</label>
      <select
        id={id}
        value={filters[name] ?? ""}
        onChange={(event) => narrow(name, event.currentTarget.value)}
      >
        <option value="">any</option>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </div>
  );
}

function Word({ name, label, filters, seen }: FilterProps & { seen: string[] }) {
  const id = useId();
  return (
    <div class="filter" data-active={name in filters}>
      <label for={id}>{label}</label>
      <input
        id={id}
        list={`${id}-seen`}
        placeholder="any"
        autocomplete="off"
        {...useTypedFilter(name, filters[name])}
      />
      <datalist id={`${id}-seen`}>
        {[...new Set(seen)].sort().map((word) => (
          <option key={word} value={word} />
        ))}
      </datalist>
    </div>
  );
}

function DateLimit({ name, label, filters }: FilterProps) {
  return (
    <label class="filter" data-active={name in filters}>
      {label}
      <input type="date" max="9999-12-31" {...useTypedFilter(name, filters[name])} />
    </label>
  );
}

export function Controls({ selection, shown }: { selection: Selection; shown: Memory[] }) {
  const { filters, everything } = selection;
  return (
    <search class="log-controls">
      <div class="log-search">
        <input
          id="search"
          type="search"
          aria-label="Search"
          placeholder="Search by words, or ask a question"
          autocomplete="off"
          {...useTypedFilter("q", selection.search)}
        />
        <kbd>/</kbd>
      </div>
      <Segmented
        label="Show"
        options={KINDS}
        value={everything ? "all" : "decisions"}
        onChange={(kind) => narrow("show", kind === "all" ? kind : null)}
      />
      <div class="row">
        <Choice name="status" label="Status" filters={filters} options={STATUSES} />
        <Word name="tag" label="Tag" filters={filters} seen={shown.flatMap((each) => each.tags)} />
        <Word
          name="author"
          label="Author"
          filters={filters}
          seen={shown.flatMap((each) => each.authors)}
        />
        <Choice name="scope" label="Scope" filters={filters} options={SCOPES} />
        <DateLimit name="since" label="From" filters={filters} />
        <DateLimit name="until" label="Until" filters={filters} />
        {Object.keys(filters).length > 0 && (
          <button type="button" class="button small quiet" onClick={clearFilters}>
            Clear filters
          </button>
        )}
      </div>
    </search>
  );
}
