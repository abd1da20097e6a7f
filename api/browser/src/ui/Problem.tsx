import { CodeSpans } from "./CodeSpans";

/** Shows `error`, if there is one. */
export function Problem({ error, onRetry }: { error?: Error | null; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div class="notice danger" role="alert">
      <p>
        <CodeSpans text={error.message} />
      </p>
      {onRetry && (
        <button type="button" class="button small" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Stands in for a view whose first request is under way. A quick one never shows it. */
export function Loading() {
  return (
    <p class="loading muted" role="status">
      Loading…
    </p>
  );
}
