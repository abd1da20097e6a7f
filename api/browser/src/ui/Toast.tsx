import { useEffect } from "preact/hooks";
import { createStore } from "../store";

const SHOWN_MS = 4000;
const message = createStore<{ text: string } | null>(null);

/** Says briefly, to eyes and screen readers, that something was done. */
export function announce(text: string): void {
  message.set({ text });
}

export function Toast() {
  const shown = message.use();
  useEffect(() => {
    const timer = setTimeout(() => message.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toast" aria-live="polite">
      {shown && <p>{shown.text}</p>}
    </div>
  );
}
