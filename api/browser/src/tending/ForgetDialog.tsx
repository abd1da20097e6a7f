import { api } from "../api/client";
import type { Forgotten } from "../api/types";
import { labelOf } from "../memories";
import { href, navigate } from "../route";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { revivals } from "./notices";
import type { TendingProps } from "./props";

export function ForgetDialog({ memory, onClose }: TendingProps) {
  async function forget() {
    const { revived } = await api.delete<Forgotten>(`v1/memories/${memory.id}`, { report: "true" });
    announce(`Forgotten.${revivals(revived)}`);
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
        instead. Its bytes stay in the server’s files and in earlier backups, so rotate any
        credential in it.
      </p>
    </FormDialog>
  );
}
