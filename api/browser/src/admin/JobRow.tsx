import { useId } from "preact/hooks";
import { api } from "../api/client";
import type { Job } from "../api/types";
import { useAction } from "../api/useAction";
import { counted } from "../ui/counted";
import { Ago } from "../ui/dates";
import { firstClick } from "../ui/firstClick";
import { Problem } from "../ui/Problem";

const TONES = {
  pending: "",
  running: "accent",
  completed: "success",
  failed: "danger",
  cancelled: "",
};
const OUTCOMES = [
  "created",
  "updated",
  "renamed",
  "unchanged",
  "removed",
  "skipped",
  "failed",
] as const;
const NOUNS = {
  notes: "note",
  conversation: "conversation turn",
  documents: "document",
  commits: "commit",
  code: "code file",
};

export const isUnfinished = (job: Job) => job.state === "pending" || job.state === "running";

function summary({ progress }: Job): string {
  const outcomes = OUTCOMES.filter((name) => progress[name]);
  return outcomes.map((name) => `${progress[name].toLocaleString("en")} ${name}`).join(", ");
}

/** An item that is stored is half done: its links are made afterwards. */
function Meter({ job, labelId }: { job: Job; labelId: string }) {
  const { total, done, created, updated, linked } = job.progress;
  const stored = created + updated;
  const waiting = job.error ? "Waiting to try again" : "Waiting for a worker";
  const stage = done < total ? `Stored ${done} of ${total}` : `Linked ${linked} of ${stored}`;
  return (
    <>
      <progress max={2 * total || 1} value={2 * done - stored + linked} aria-labelledby={labelId} />
      {job.state === "pending" ? waiting : stage}
    </>
  );
}

function Faults({ job }: { job: Job }) {
  const { error, errors, warnings } = job;
  const counts = [
    errors.length && counted(errors.length, "error"),
    warnings.length && counted(warnings.length, "warning"),
  ].filter(Boolean);
  return (
    <>
      {error && <p class="notice danger">{error}</p>}
      {counts.length > 0 && (
        <details class={errors.length ? "has-errors" : ""}>
          <summary>{counts.join(" and ")}</summary>
          <ul>
            {errors.map(({ ref, index, error }) => (
              <li key={index ?? ref}>
                <code>{ref ?? (index === null ? "Manifest" : `Item ${index}`)}</code> {error}
              </li>
            ))}
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function commandFor(job: Job) {
  const retry = { path: "retry", outcome: "The job is queued again." };
  if (isUnfinished(job)) {
    return { label: "Cancel", path: "cancel", outcome: "Cancelled. What the job stored stays." };
  }
  if (job.state === "failed") return { ...retry, label: "Retry" };
  const hasFailedItems = job.state === "completed" && job.errors.some((each) => each.retriable);
  return hasFailedItems ? { ...retry, label: "Retry failed items" } : undefined;
}

interface JobRowProps {
  job: Job;
  canControl: boolean;
  onChanged(outcome: string): void;
}

export function JobRow({ job, canControl, onChanged }: JobRowProps) {
  const id = useId();
  const { run, busy, error } = useAction();
  const command = canControl ? commandFor(job) : undefined;
  const tone = job.state === "completed" && job.errors.length ? "warning" : TONES[job.state];
  async function send({ path, outcome }: { path: string; outcome: string }) {
    await api.post(`v1/jobs/${encodeURIComponent(job.id)}/${path}`);
    onChanged(outcome);
  }
  return (
    <li class="job">
      <span class={`badge status ${tone}`}>{job.state}</span>
      <div class="job-name">
        <p id={id}>
          <strong>{counted(job.progress.total, NOUNS[job.kind])}</strong>
          {job.source && ` from ${job.source}`}
        </p>
        <small class="muted">
          {job.submitted_by} · <Ago at={job.created_at} />
          {job.attempts > 1 && ` · ${job.attempts} attempts`}
        </small>
      </div>
      <p class="job-progress muted">
        {isUnfinished(job) ? <Meter job={job} labelId={id} /> : summary(job)}
      </p>
      {command && (
        <button
          type="button"
          class="button small"
          aria-describedby={id}
          aria-disabled={busy}
          onClick={firstClick(() => run(() => send(command)))}
        >
          {command.label}
        </button>
      )}
      <div class="job-faults">
        <Faults job={job} />
        <Problem error={error} />
      </div>
    </li>
  );
}
