import { api } from "../api/client";
import type { Memory } from "../api/types";
import { useResource } from "../api/useResource";
import { memoryHref, navigate } from "../route";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { Forecast, ifKept, isForecast } from "./Forecast";
import type { TendingProps } from "./props";

export function PromoteDialog({ memory, onClose }: TendingProps) {
  const forecast = useResource((signal) => ifKept(memory, { lifetime: "persistent" }, signal), []);

  async function promote() {
    const kept = await api.post<Memory>(`v1/memories/${memory.id}/promote`, {});
    announce("It now lasts.");
    // It may have been merged into a lasting memory that says the same.
    if (kept.id !== memory.id) navigate(memoryHref(kept.id), { replace: true });
  }

  return (
    <FormDialog
      title="Promote this memory?"
      action="Promote"
      disabled={!isForecast(forecast)}
      onSubmit={promote}
      onClose={onClose}
    >
      <p>
        It will outlast its {memory.lifetime}, and{" "}
        {memory.scope === "personal" ? "stay personal" : "the whole team will get it"}.
      </p>
      <Forecast sentences={forecast} />
    </FormDialog>
  );
}
