import type { Namespace } from "../api/types";
import { DECISION_TAG, SCOPES } from "../memories";
import { canWrite } from "../session";
import { FormDialog } from "../ui/Dialog";
import { BLANK, type Note, NoteFields, noteIn } from "./NoteFields";
import { openSaved, save } from "./saving";

interface Props {
  namespace: Namespace;
  /** Starts it with the tag that puts it in the decision log. */
  decision: boolean;
  onClose(): void;
}

export function AddDialog({ namespace, decision, onClose }: Props) {
  const writes = canWrite(namespace);
  const initial: Note = {
    ...BLANK,
    scope: writes ? "shared" : "personal",
    tags: decision ? [DECISION_TAG] : [],
  };
  return (
    <FormDialog
      wide
      title={writes ? "Add a memory" : "Add a memory that only you see"}
      action="Save"
      onClose={onClose}
      onSubmit={(form) => save(namespace.name, noteIn(form, initial)).then(openSaved)}
    >
      <NoteFields initial={initial} scopes={writes ? SCOPES : []} />
    </FormDialog>
  );
}
