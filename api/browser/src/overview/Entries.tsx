import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { ShowMore } from "../admin/ShowMore";
import type { ReportEntry, ReportSection } from "../api/types";
import { formatCount } from "../inbox/counts";
import { memoryHref } from "../route";

const FIRST = 5;
const STEP = 20;

interface EntriesProps {
  title: string;
  hint?: string;
  /** What to say if it has no entries. Without this, it is then left out. */
  none?: string;
  of: ReportSection;
  detail(entry: ReportEntry): ComponentChildren;
}

/** One section of the report. */
export function Entries({ title, hint, none, of: { total, items }, detail }: EntriesProps) {
  const id = useId();
  const [shown, setShown] = useState(FIRST);
  if (!total && !none) return null;
  const isCut = shown >= items.length && total > items.length;
  return (
    <section class="entries" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {total > 0 && <span class="badge">{formatCount(total)}</span>}
        {total > 0 && hint && <p class="muted">{hint}</p>}
      </header>
      {total === 0 && <p class="muted">{none}</p>}
      <ul>
        {items.slice(0, shown).map((entry) => (
          <li key={`${entry.id} ${entry.rule}`}>
            <a href={memoryHref(entry.id)}>{entry.title}</a>
            <p class="muted">{detail(entry)}</p>
          </li>
        ))}
      </ul>
      <ShowMore onClick={shown < items.length ? () => setShown(shown + STEP) : undefined} />
      {isCut && <p class="muted">These are the first {items.length}.</p>}
    </section>
  );
}
