import { useId, useState } from "preact/hooks";
import { api } from "../api/client";
import type { FailedItem, Job } from "../api/types";
import { useAction } from "../api/useAction";
import { counted } from "../ui/counted";
import { FormDialog } from "../ui/Dialog";
import { Ago } from "../ui/dates";
import { firstClick } from "../ui/firstClick";
import { Problem } from "../ui/Problem";
import { announce } from "../ui/Toast";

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
const ACTIONS = {
  cancel: { label: "Cancel", path: "cancel", outcome: "Cancelled. What the job stored stays." },
  retry: { label: "Retry", path: "retry", outcome: "The job is queued again." },
  drop: { label: "Drop held items", path: "cancel", outcome: "Dropped the held items." },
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

function Failure({ item: { ref, index, text, error, retriable } }: { item: FailedItem }) {
  return (
    <li>
      <code>{ref ?? `Item ${(index ?? 0) + 1}`}</code> {text && <q>{text}</q>}{" "}
      {retriable && <span class="badge">held</span>}
      <p class="muted">{error}</p>
    </li>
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
            {errors.map((item) => (
              <Failure key={item.index ?? item.ref} item={item} />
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

function Name({ job, id }: { job: Job; id: string }) {
  const { progress, kind, source } = job;
  // Without items, it removes what has left its source, or links what was edited or restored.
  const without = source ? "Changes" : "Links of changed memories";
  return (
    <p id={id}>
      <strong>{progress.total ? counted(progress.total, NOUNS[kind]) : without}</strong>
      {source && ` from ${source}`}
    </p>
  );
}

export function JobRow({ job }: { job: Job }) {
  const id = useId();
  const { run, busy, error } = useAction();
  const [isDropping, setDropping] = useState(false);
  const tone = job.state === "completed" && job.errors.length ? "warning" : TONES[job.state];
  async function send(action: Job["actions"][number]) {
    const { path, outcome } = ACTIONS[action];
    await api.post(`v1/jobs/${encodeURIComponent(job.id)}/${path}`);
    announce(outcome);
  }
  return (
    <li class="job">
      <span class={`badge status ${tone}`}>{job.state}</span>
      <div class="job-name">
        <Name job={job} id={id} />
        <small class="muted">
          {job.submitted_by} · <Ago at={job.created_at} />
          {job.attempts > 1 && ` · ${job.attempts} attempts`}
        </small>
      </div>
      <p class="job-progress muted">
        {isUnfinished(job) ? <Meter job={job} labelId={id} /> : summary(job)}
      </p>
      <div class="job-actions row">
        {job.actions.map((action) => (
          <button
            key={action}
            type="button"
            class="button small"
            aria-describedby={id}
            aria-disabled={busy}
            onClick={firstClick(() =>
              action === "drop" ? setDropping(true) : run(() => send(action)),
            )}
          >
            {ACTIONS[action].label}
          </button>
        ))}
      </div>
      <div class="job-faults">
        <Faults job={job} />
        <Problem error={error} />
      </div>
      {isDropping && (
        <FormDialog
          danger
          title="Drop the items that this job holds?"
          action="Drop"
          onSubmit={() => send("drop")}
          onClose={() => setDropping(false)}
        >
          <p>
            They are deleted, and can then only be sent again. What the job stored stays. This
            cannot be undone.
          </p>
        </FormDialog>
      )}
    </li>
  );
}
