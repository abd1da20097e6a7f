import { api } from "../api/client";
import { labelOf } from "../memories";
import { href, navigate } from "../route";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import type { TendingProps } from "./props";

export function ForgetDialog({ memory, onClose }: TendingProps) {
  async function forget() {
    await api.delete(`v1/memories/${memory.id}`);
    announce("Forgotten.");
    navigate(href("/decisions", { namespace: memory.namespace }), { replace: true });
  }

  return (
    <FormDialog
      danger
      title="Forget this memory?"
      action="Forget"
      onSubmit={forget}
      onClose={onClose}
    >
      <p>
        <strong>{labelOf(memory)}</strong>
      </p>
      <p class="muted">
        It is deleted for good, with its relations and history. If it was once true, supersede it
        instead.
      </p>
    </FormDialog>
  );
}
