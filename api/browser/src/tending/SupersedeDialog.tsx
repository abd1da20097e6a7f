import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Memory } from "../api/types";
import { isPrivate, labelOf } from "../memories";
import { FormDialog } from "../ui/Dialog";
import { Segmented } from "../ui/Segmented";
import { announce } from "../ui/Toast";
import { BLANK, type Note, NoteFields, noteIn } from "./NoteFields";
import { Picker } from "./Picker";
import type { TendingProps } from "./props";
import { saveAndOpen } from "./saving";

const WAYS = { new: "By a new memory", existing: "By an existing memory" };

export function SupersedeDialog({ memory, onChanged, onClose }: TendingProps) {
  const [way, setWay] = useState<keyof typeof WAYS>("new");
  const [successor, setSuccessor] = useState<Memory>();
  // A memory is retired only by one that the same people see.
  const scope = isPrivate(memory) ? "personal" : memory.scope;
  const fits = (other: Memory) =>
    other.namespace === memory.namespace && isPrivate(other) === isPrivate(memory);
  const initial: Note = { ...BLANK, scope, tags: memory.tags, files: memory.files };

  async function supersede(form: FormData) {
    const relation = { type: "SUPERSEDES", target: memory.id, partial: form.has("partial") };
    if (way === "new") {
      return saveAndOpen(memory.namespace, noteIn(form, initial), { relations: [relation] });
    }
    await api.post("v1/relations", { ...relation, source: successor?.id });
    announce("Saved.");
    onChanged();
  }

  return (
    <FormDialog
      wide
      title={`Supersede “${labelOf(memory)}”`}
      action="Supersede"
      disabled={way === "existing" && !successor}
      onSubmit={supersede}
      onClose={onClose}
    >
      <Segmented label="Successor" options={WAYS} value={way} onChange={setWay} />
      {way === "new" ? (
        <NoteFields initial={initial} scopes={[]} />
      ) : (
        <Picker beside={memory} fits={fits} picked={successor} onPick={setSuccessor} />
      )}
      <label class="row">
        <input type="checkbox" name="partial" />
        Only in part: the rest of this memory still holds
      </label>
    </FormDialog>
  );
}
