import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Memory } from "../api/types";
import { labelOf } from "../memories";
import { FormDialog } from "../ui/Dialog";
import { Segmented } from "../ui/Segmented";
import { announce } from "../ui/Toast";
import { Picker } from "./Picker";
import type { TendingProps } from "./props";

const TYPES = {
  DEPENDS_ON: "Depends on",
  INFLUENCES: "Influences",
  CONTRADICTS: "Contradicts",
  RELATED_TO: "Is related to",
};

export function LinkDialog({ memory, onClose }: TendingProps) {
  const [type, setType] = useState<keyof typeof TYPES>("DEPENDS_ON");
  const [target, setTarget] = useState<Memory>();

  async function link() {
    await api.post("v1/relations", { source: memory.id, type, target: target?.id });
    announce("Linked.");
  }

  return (
    <FormDialog
      wide
      title={`Link “${labelOf(memory)}”`}
      action="Link"
      disabled={!target}
      onSubmit={link}
      onClose={onClose}
    >
      <Segmented label="This memory" options={TYPES} value={type} onChange={setType} />
      <Picker beside={memory} picked={target} onPick={setTarget} />
    </FormDialog>
  );
}
