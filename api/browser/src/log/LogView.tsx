import "./log.css";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Namespace } from "../api/types";
import { useResource } from "../api/useResource";
import { currentRoute, hrefWith, setQuery, useRoute } from "../route";
import { canWrite } from "../session";
import { AddDialog } from "../tending/AddDialog";
import { Loading, Problem } from "../ui/Problem";
import { Controls } from "./Controls";
import { Entry } from "./Entry";
import { type Entries, loadEntries, selectionIn } from "./entries";
import { NoEntries } from "./NoEntries";
import { MOST_RESULTS } from "./search";

function Pager({ entries: { selection, next } }: { entries: Entries }) {
  const link = (label: string, cursor: string | null) => (
    <a class="button" href={hrefWith({ cursor })}>
      {label}
    </a>
  );
  useLayoutEffect(() => {
    if (!currentRoute().left) scrollTo(0, 0);
  }, [selection.cursor]);
  if (!next && !selection.cursor) return null;
  return (
    <nav class="row log-pager" aria-label="Pages">
      {selection.cursor && link("Latest", null)}
      {next && link("Older", next)}
    </nav>
  );
}

function MoreMatches({ entries: { selection, items } }: { entries: Entries }) {
  const more = () => setQuery({ results: selection.results * 2 }, { replace: true });
  return (
    <p class="row log-pager muted">
      These are the best {items.length} matches.
      {selection.results < MOST_RESULTS ? (
        <button type="button" class="button" onClick={more}>
          Show more
        </button>
      ) : (
        " Add words or filters to find others."
      )}
    </p>
  );
}

function Log({ namespace, entries }: { namespace: Namespace; entries: Entries }) {
  const { items, selection, warnings } = entries;
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} class="notice warning">
          {warning}
        </p>
      ))}
      {items.length === 0 ? (
        <NoEntries namespace={namespace} selection={selection} />
      ) : (
        <ol class={selection.search ? "log found" : "log"} aria-label="Log">
          {items.map((memory) => (
            <Entry
              key={memory.id}
              memory={memory}
              search={selection.search}
              home={namespace.name}
            />
          ))}
        </ol>
      )}
      {entries.isCut && <MoreMatches entries={entries} />}
      <Pager entries={entries} />
    </>
  );
}

export function LogView({ namespace }: { namespace: Namespace }) {
  const selection = selectionIn(useRoute().query);
  const { data, error, loading, reload } = useResource(
    (signal) => loadEntries(namespace.name, selection, signal),
    [namespace.name, JSON.stringify(selection)],
  );
  const [adding, setAdding] = useState(false);
  return (
    <div class="stack">
      <header class="view-header">
        <h1>{selection.everything ? "All memories" : "Decisions"}</h1>
        <button
          type="button"
          class={canWrite(namespace) ? "button primary" : "button"}
          onClick={() => setAdding(true)}
        >
          {canWrite(namespace) ? "Add memory" : "Add personal memory"}
        </button>
      </header>
      <Controls selection={selection} shown={data?.items ?? []} />
      <p class="visually-hidden" aria-live="polite">
        {data && !loading && `${data.items.length} shown`}
      </p>
      <Problem error={error} onRetry={reload} />
      <div class="stack" aria-busy={loading}>
        {!data && !error && <Loading />}
        {data && !error && <Log namespace={namespace} entries={data} />}
      </div>
      {adding && (
        <AddDialog
          namespace={namespace}
          decision={!selection.everything}
          onClose={() => setAdding(false)}
        />
      )}
    </div>
  );
}
