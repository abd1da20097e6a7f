import { api } from "../api/client";
import type { InboxCounts, Memory, Namespace, Page, Report, ReportEntry } from "../api/types";
import { useResource } from "../api/useResource";
import { formatCount, KINDS, totalOf, useInboxCounts } from "../inbox/counts";
import { href, memoryHref, setQuery, useRoute } from "../route";
import { CodeSpans } from "../ui/CodeSpans";
import { counted } from "../ui/counted";
import { Day } from "../ui/dates";
import { Loading, Problem } from "../ui/Problem";
import { Segmented } from "../ui/Segmented";
import { Entries } from "./Entries";
import { FirstSteps } from "./FirstSteps";
import "./overview.css";

const PERIODS = { "7d": "Week", "30d": "Month", "90d": "Quarter", "365d": "Year" };
const MOST_LISTED = 100;

type Period = keyof typeof PERIODS;

function Figures({ report: { decided, replaced, usage } }: { report: Report }) {
  const figures = {
    Decided: formatCount(decided.total),
    Replaced: formatCount(replaced.total),
    "Uses of memories": (usage.volunteered + usage.recalled).toLocaleString("en"),
    "Changes stopped": usage.stopped.toLocaleString("en"),
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function Waiting({ counts, namespace }: { counts: InboxCounts; namespace: Namespace }) {
  const total = totalOf(counts);
  if (!total) return <p class="card muted">Nothing waits in the inbox.</p>;
  return (
    <section class="card waiting" aria-label="Waiting">
      <h2>{formatCount(total)} waiting</h2>
      <ul>
        {KINDS.filter(({ kind }) => counts[kind]).map(({ kind, title }) => (
          <li key={kind}>
            {title} <span class="badge warning">{formatCount(counts[kind])}</span>
          </li>
        ))}
      </ul>
      <a class="button primary" href={href("/inbox", { namespace: namespace.name })}>
        Go through them
      </a>
    </section>
  );
}

const day = ({ at }: ReportEntry) => at && <Day at={at} />;
const times = ({ count }: ReportEntry) => counted(count ?? 0, "time");
const signed = (entry: ReportEntry) => (
  <>
    {entry.by} · {day(entry)}
  </>
);

function Happenings({ report }: { report: Report }) {
  return (
    <div>
      <Entries
        title="Decided"
        none="No decision dates from this period."
        of={report.decided}
        detail={(entry) => [signed(entry), entry.status === "superseded" && " · since superseded"]}
      />
      <Entries
        title="Replaced"
        of={report.replaced}
        detail={(entry) => (
          <>
            {day(entry)}
            {entry.successor && (
              <>
                {" · by "}
                <a href={memoryHref(entry.successor.id)}>{entry.successor.title}</a>
              </>
            )}
          </>
        )}
      />
      <Entries
        title="Edited"
        of={report.edited}
        detail={(entry) => [`${times(entry)}, last by `, signed(entry)]}
      />
      <Entries
        title="What stopped changes"
        none="The check stopped no change in this period."
        of={report.stopped}
        detail={(entry) => (
          <>
            {times(entry)},{" "}
            <CodeSpans text={entry.rule ? `by the rule ${entry.rule}` : "as reverted before"} />
          </>
        )}
      />
    </div>
  );
}

function Uses({ report }: { report: Report }) {
  return (
    <div>
      <Entries
        title="Most used"
        hint="Recalled, or told to an agent."
        none="Nothing was recalled or told to an agent in this period."
        of={report.most_used}
        detail={times}
      />
      <Entries
        title="Most dismissed"
        hint="Their findings were silenced."
        of={report.most_dismissed}
        detail={times}
      />
      <Entries
        title="Never used"
        hint="In any period, the oldest first."
        none="No current guidance has gone unused."
        of={report.never_used}
        detail={(entry) => [entry.by, " · stored ", day(entry)]}
      />
    </div>
  );
}

export function OverviewView({ namespace }: { namespace: Namespace }) {
  const asked = useRoute().query.get("since") ?? "";
  const since = (Object.hasOwn(PERIODS, asked) ? asked : "7d") as Period;
  const counts = useInboxCounts(namespace);
  const { data, error, loading, reload } = useResource(
    async (signal) => {
      const query = { namespace: namespace.name };
      const [report, newest] = await Promise.all([
        api.get<Report>("v1/report", { ...query, since, limit: MOST_LISTED }, signal),
        api.get<Page<Memory>>("v1/memories", { ...query, limit: 1 }, signal),
      ]);
      return { report, isEmpty: !newest.items.length && !report.waiting.candidates };
    },
    [namespace.name, since],
  );
  const report = data && !data.isEmpty ? data.report : undefined;

  return (
    <div class="overview" aria-busy={loading}>
      <header class="view-header">
        <div>
          <h1>Overview</h1>
          {report && (
            <p class="muted">
              What the team shares, since <Day at={report.since} />
            </p>
          )}
        </div>
        {report && (
          <Segmented
            label="Period"
            options={PERIODS}
            value={since}
            onChange={(since) => setQuery({ since })}
          />
        )}
      </header>
      <Problem error={error ?? counts.error} onRetry={error ? reload : counts.reload} />
      {!data && !error && <Loading />}
      {data?.isEmpty && <FirstSteps namespace={namespace} />}
      {report && (
        <>
          <Figures report={report} />
          {counts.data && <Waiting counts={counts.data} namespace={namespace} />}
          <div class="overview-columns">
            <Happenings report={report} />
            <Uses report={report} />
          </div>
        </>
      )}
    </div>
  );
}
