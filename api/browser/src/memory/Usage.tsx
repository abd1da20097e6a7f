import type { Usage as Counts } from "../api/types";

const EVENTS: Record<keyof Counts, string> = {
  volunteered: "Told unasked",
  recalled: "Recalled",
  stopped: "Stopped a change",
  confirmed: "Confirmed",
  dismissed: "Dismissed",
  helpful: "Marked helpful",
  wrong: "Marked wrong",
};

export function Usage({ usage }: { usage: Counts }) {
  const events = (Object.keys(EVENTS) as (keyof Counts)[]).filter((event) => usage[event] > 0);
  return (
    <section aria-labelledby="usage">
      <h2 id="usage">Usage</h2>
      {events.length === 0 ? (
        <p class="muted">It has not been used yet. Reading it here does not count.</p>
      ) : (
        <dl class="memory-usage">
          {events.map((event) => (
            <div key={event}>
              <dt>{EVENTS[event]}</dt>
              <dd>{usage[event].toLocaleString("en")}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
