/** The server writes the names of fields and commands between backticks. */
const withCode = (text: string) =>
  text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

/** Shows `error`, if there is one. */
export function Problem({ error, onRetry }: { error?: Error | null; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div class="notice danger" role="alert">
      <p>{withCode(error.message)}</p>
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
