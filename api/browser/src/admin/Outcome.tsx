import { useEffect, useState } from "preact/hooks";
import "./outcome.css";

const SHOWN_MS = 10_000;

/** Says how the last action ended. Render `region` always, or screen readers will miss it. */
export function useOutcome() {
  const [outcome, setOutcome] = useState<{ text: string }>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  return {
    announce: (text: string) => setOutcome({ text }),
    region: (
      <div class="outcome" role="status">
        {outcome && <p>{outcome.text}</p>}
      </div>
    ),
  };
}
