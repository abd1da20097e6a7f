import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Memory, Scope } from "../api/types";
import { canRetire, isPrivate, labelOf } from "../memories";
import { FormDialog } from "../ui/Dialog";
import { Segmented } from "../ui/Segmented";
import { announce } from "../ui/Toast";
import { BLANK, type Note, NoteFields, noteIn } from "./NoteFields";
import { Picker } from "./Picker";
import type { TendingProps } from "./props";
import { openSaved, save } from "./saving";

const WAYS = { new: "By a new memory", existing: "By an existing memory" };

function scopesToRetire(memory: Memory): Scope[] {
  if (isPrivate(memory)) return ["personal"];
  return memory.scope === "coding" ? ["shared", "coding"] : ["shared"];
}

/** The successor lasts as long as the memory would have. */
async function saveSuccessor(memory: Memory, note: Note, relation: object) {
  const { namespace, lifetime } = memory;
  const lasting = lifetime === "persistent" ? {} : { lifetime, [lifetime]: memory[lifetime] };
  openSaved(await save(namespace, note, { ...lasting, relations: [relation] }));
}

export function SupersedeDialog({ memory, onClose }: TendingProps) {
  const [way, setWay] = useState<keyof typeof WAYS>("new");
  const [successor, setSuccessor] = useState<Memory>();
  const { scope, tags, files } = memory;
  const initial: Note = { ...BLANK, scope, tags, files, when: memory.when ?? "" };

  async function supersede(form: FormData) {
    const relation = { type: "SUPERSEDES", target: memory.id, partial: form.has("partial") };
    if (way === "new") return saveSuccessor(memory, noteIn(form, initial), relation);
    await api.post("v1/relations", { ...relation, source: successor?.id });
    announce("Saved.");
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
      <fieldset class="draft" hidden={way !== "new"} disabled={way !== "new"}>
        <div class="stack">
          <NoteFields initial={initial} scopes={[]} fixedStatus />
        </div>
      </fieldset>
      {way === "existing" && (
        <Picker
          beside={memory}
          filters={{ status: "current", scope: scopesToRetire(memory) }}
          fits={(other) => canRetire(other, memory)}
          picked={successor}
          onPick={setSuccessor}
        />
      )}
      <label class="row">
        <input type="checkbox" name="partial" />
        Only in part: the rest of this memory still holds
      </label>
    </FormDialog>
  );
}
