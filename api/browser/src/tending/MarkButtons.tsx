import { api } from "../api/client";
import type { Marking, Memory } from "../api/types";
import { announce } from "../ui/Toast";

const LABELS: Record<Marking["mark"], string> = { helpful: "Helpful", wrong: "Wrong" };

/** Anyone who can read a memory may mark it. */
export function MarkButtons({ memory }: { memory: Memory }) {
  async function send(mark: string) {
    await api.post(`v1/memories/${memory.id}/mark`, { mark });
    announce(`Marked ${mark}.`);
  }

  return (
    <div class="row">
      {Object.entries(LABELS).map(([mark, label]) => (
        <button
          key={mark}
          type="button"
          class="button"
          onClick={() => send(mark).catch((error: Error) => announce(error.message))}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
