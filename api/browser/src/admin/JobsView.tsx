import { useEffect } from "preact/hooks";
import type { Job, JobState, Namespace, Page } from "../api/types";
import { commandIn } from "../commands";
import { setQuery, useRoute } from "../route";
import { canWrite } from "../session";
import { Command, Empty } from "../ui/Empty";
import { Loading, Problem } from "../ui/Problem";
import { Segmented } from "../ui/Segmented";
import "./admin.css";
import "./jobs.css";
import { isUnfinished, JobRow } from "./JobRow";
import { ShowMore } from "./ShowMore";
import { useGrowingList } from "./useGrowingList";

const FILTERS = {
  "": "All",
  pending: "Pending",
  running: "Running",
  completed: "Completed",
  failed: "Failed",
  cancelled: "Cancelled",
};
const BUSY_POLL_MS = 1000;
// An import that starts while the view is open should appear in it.
const IDLE_POLL_MS = 10_000;

function NoJobs({ namespace, state }: { namespace: Namespace; state: string }) {
  if (state) return <Empty title={`No ${state} jobs`} />;
  return (
    <Empty title="No jobs yet">
      <p>Every import and save runs as a job, and shows its progress here.</p>
      {canWrite(namespace) && <Command>{commandIn(namespace.name, "import")}</Command>}
    </Empty>
  );
}

export function JobsView({ namespace }: { namespace: Namespace }) {
  const { query } = useRoute();
  const state = (Object.keys(FILTERS).find((each) => each === query.get("state")) ?? "") as
    | JobState
    | "";
  const jobs = useGrowingList<Page<Job>>("v1/jobs", {
    namespace: namespace.name,
    state,
    empty: false,
  });
  const pause = jobs.items?.some(isUnfinished) && !jobs.error ? BUSY_POLL_MS : IDLE_POLL_MS;

  useEffect(() => {
    if (jobs.loading) return;
    const timer = setInterval(() => document.hidden || jobs.reload(), pause);
    return () => clearInterval(timer);
  }, [jobs.loading, pause]);

  return (
    <div class="admin">
      <header class="view-header">
        <h1>Jobs</h1>
        <Segmented
          label="State"
          options={FILTERS}
          value={state}
          onChange={(state) => setQuery({ state })}
        />
      </header>
      <Problem error={jobs.error} onRetry={jobs.reload} />
      {!jobs.items && !jobs.error && <Loading />}
      {jobs.items?.length === 0 && <NoJobs namespace={namespace} state={state} />}
      {!!jobs.items?.length && (
        <ul class="jobs" aria-label="Jobs, newest first">
          {jobs.items.map((job) => (
            <JobRow key={job.id} job={job} />
          ))}
        </ul>
      )}
      <ShowMore onClick={jobs.showMore} />
    </div>
  );
}
