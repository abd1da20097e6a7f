import { useState } from "preact/hooks";
import { api } from "../api/client";
import { SCOPES } from "../memories";
import { canWrite, useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { type Note, NoteFields, noteIn } from "./NoteFields";
import type { TendingProps } from "./props";

/** Only what differs is sent: it keeps others' edits, and the server's own tags and files. */
function changes(before: Note, after: Note): Partial<Note> {
  // A text area turns every line ending into `\n`.
  const plain = (value: string | string[]) => String(value).replace(/\r\n?/g, "\n");
  return Object.fromEntries(
    Object.entries(after).filter(
      ([name, value]) => plain(value) !== plain(before[name as keyof Note]),
    ),
  );
}

export function EditDialog({ memory, namespace, onChanged, onClose }: TendingProps) {
  const { user } = useSession();
  const [initial] = useState<Note>({ ...memory, title: memory.title ?? "" });
  // Only the one who saved a memory may take it from the team.
  const scopes = SCOPES.filter((scope) => scope !== "personal" || memory.saved_by === user.name);

  async function save(form: FormData) {
    const changed = changes(initial, noteIn(form, initial));
    if (Object.keys(changed).length === 0) return;
    await api.patch(`v1/memories/${memory.id}`, changed);
    announce("Saved.");
    onChanged();
  }

  return (
    <FormDialog wide title="Edit this memory" action="Save" onSubmit={save} onClose={onClose}>
      <NoteFields
        initial={initial}
        scopes={canWrite(namespace) ? scopes : []}
        file={memory.kind === "documents" ? memory.ref : null}
      />
    </FormDialog>
  );
}
