import { useEffect } from "preact/hooks";
import { createStore } from "../store";

const SHOWN_MS = 4000;
const message = createStore<{ text: string; caveats: string[] } | null>(null);

/** Says, to eyes and screen readers, that something was done. `caveats` stay until dismissed. */
export function announce(text: string, caveats: string[] = []): void {
  message.set({ text, caveats });
}

export function Toast() {
  const shown = message.use();
  const stays = !!shown?.caveats.length;
  const dismiss = () => message.set(null);
  useEffect(() => {
    const timer = stays ? undefined : setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toast" aria-live="polite">
      {shown && (
        <div>
          <p>{[shown.text, ...shown.caveats].join(" ")}</p>
          {stays && (
            <button type="button" class="button small" onClick={dismiss}>
              Dismiss
            </button>
          )}
        </div>
      )}
    </div>
  );
}
