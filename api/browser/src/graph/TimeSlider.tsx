import { useEffect, useRef } from "preact/hooks";
import { formatDay } from "../ui/dates";
import { showDay } from "./state";
import { isDay } from "./timeline";

/** Each step is a day on which the graph changed; the last is now. */
export function TimeSlider({ days, at }: { days: string[]; at: string | null }) {
  const step =
    at === null
      ? days.length
      : Math.max(
          0,
          days.findLastIndex((day) => day <= at),
        );
  // Written only when it differs, since writing the value would undo a half-typed date.
  const date = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (date.current && date.current.value !== (at ?? "")) date.current.value = at ?? "";
  }, [at]);
  return (
    <div class="graph-time">
      <span class="graph-muted">{days[0] && formatDay(days[0])}</span>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={at ? formatDay(at) : "Now"}
        min={0}
        max={days.length}
        value={step}
        onInput={(event) => showDay(days[event.currentTarget.valueAsNumber] ?? null)}
      />
      <button
        type="button"
        class="graph-control"
        aria-pressed={at === null}
        onClick={() => showDay(null)}
      >
        Now
      </button>
      <label>
        <span class="graph-muted">As of</span>
        <input
          ref={date}
          type="date"
          max="9999-12-31"
          onInput={({ currentTarget: { value, validity } }) => {
            if (!validity.badInput) showDay(isDay(value) ? value : null);
          }}
        />
      </label>
    </div>
  );
}
