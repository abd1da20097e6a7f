import { api } from "../api/client";
import type { Forgotten } from "../api/types";
import { useResource } from "../api/useResource";
import { labelOf } from "../memories";
import { href, navigate } from "../route";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { Forecast, ifForgotten, isForecast } from "./Forecast";
import { revivals } from "./notices";
import type { TendingProps } from "./props";

export function ForgetDialog({ memory, onClose }: TendingProps) {
  const { id, namespace, version } = memory;
  const forecast = useResource((signal) => ifForgotten(memory, signal), [id]);

  async function forget() {
    // The version keeps a colleague's edit from being deleted unseen.
    const query = { report: true, if_version: version };
    const { revived } = await api.delete<Forgotten>(`v1/memories/${id}`, query);
    announce("Forgotten.", revivals(revived));
    navigate(href("/decisions", { namespace }), { replace: true });
  }

  return (
    <FormDialog
      danger
      title="Forget this memory?"
      action="Forget"
      disabled={!isForecast(forecast)}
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
      <Forecast sentences={forecast} />
    </FormDialog>
  );
}
