import { useState } from "preact/hooks";
import { noteChange } from "../api/changes";
import { api } from "../api/client";
import type { EditedMemory, Memory } from "../api/types";
import { SCOPES } from "../memories";
import { canWrite, useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { Forecast, isForecast } from "./Forecast";
import { type Note, NoteFields, noteIn } from "./NoteFields";
import { fieldNames, sideEffects } from "./notices";
import type { TendingProps } from "./props";
import { type Standing, useEditForecast } from "./useEditForecast";

type Field = keyof Note;

const noteOf = (memory: Memory): Note => ({
  ...memory,
  title: memory.title ?? "",
  when: memory.when ?? "",
});

function differing(fields: Field[], one: Note, other: Note): Field[] {
  // A text area turns every line ending into `\n`, and the server trims.
  const plain = (value: string | string[]) => String(value).replace(/\r\n?/g, "\n").trim();
  return fields.filter((name) => plain(one[name]) !== plain(other[name]));
}

export function EditDialog({ memory, namespace, onClose }: TendingProps) {
  const { user } = useSession();
  const [initial] = useState(noteOf(memory));
  const [standing, setStanding] = useState<Standing>({});
  const forecast = useEditForecast(memory, standing);
  const reachesOthers = Boolean(standing.scope ?? standing.status);
  const choose = (name: string, value: string) =>
    setStanding({ ...standing, [name]: value === initial[name as Field] ? undefined : value });
  // Only the one who saved a memory may take it from the team.
  const scopes = SCOPES.filter((scope) => scope !== "personal" || memory.saved_by === user.name);

  async function save(form: FormData) {
    const path = `v1/memories/${memory.id}`;
    const draft = noteIn(form, initial);
    // Only what differs is sent: it keeps others' edits, and the server's own tags and files.
    const changed = differing(Object.keys(draft) as Field[], initial, draft);
    if (changed.length === 0) return;
    const stored = await api.get<Memory>(path);
    const latest = noteOf(stored);
    const clashing = differing(differing(changed, initial, latest), draft, latest);
    if (clashing.length > 0) {
      noteChange();
      throw new Error(
        `Its ${fieldNames(clashing)} changed while you were editing, so nothing was saved. Copy your draft, cancel, and edit the new version.`,
      );
    }
    const fields = Object.fromEntries(changed.map((name) => [name, draft[name]]));
    const edited = await api.patch<EditedMemory>(path, { ...fields, if_version: stored.version });
    announce("Saved.", sideEffects(edited));
  }

  return (
    <FormDialog
      wide
      title="Edit this memory"
      action="Save"
      disabled={reachesOthers && !isForecast(forecast)}
      onSubmit={save}
      onClose={onClose}
    >
      <NoteFields
        initial={initial}
        scopes={canWrite(namespace) ? scopes : []}
        file={memory.kind === "documents" ? memory.ref : null}
        onChoose={choose}
      />
      {reachesOthers && <Forecast sentences={forecast} />}
    </FormDialog>
  );
}
