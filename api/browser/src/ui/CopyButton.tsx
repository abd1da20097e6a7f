import { useEffect, useState } from "preact/hooks";

const CONFIRMATION_MS = 2000;

/** A server reached over plain HTTP has no clipboard API, so the text is offered for copying. */
async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    prompt("Copy this:", text);
    return false;
  }
}

export function CopyButton({ text, label = "Copy" }: { text: () => string; label?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <button type="button" class="button small" onClick={() => copy(text()).then(setCopied)}>
      <span aria-live="polite">{copied ? "Copied" : label}</span>
    </button>
  );
}
