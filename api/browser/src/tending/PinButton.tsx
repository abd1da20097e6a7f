import { api } from "../api/client";
import type { Memory } from "../api/types";
import { announce } from "../ui/Toast";

export function PinButton({ memory }: { memory: Memory }) {
  async function toggle() {
    await api.patch(`v1/memories/${memory.id}`, { pinned: !memory.pinned });
    announce(memory.pinned ? "Unpinned." : "Pinned: it comes first in every digest.");
  }

  return (
    <button
      type="button"
      class="button"
      onClick={() => toggle().catch((error: Error) => announce(error.message))}
    >
      {memory.pinned ? "Unpin" : "Pin"}
    </button>
  );
}
