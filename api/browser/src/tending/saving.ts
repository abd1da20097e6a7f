import { api } from "../api/client";
import type { SavedMemory } from "../api/types";
import { memoryHref, navigate } from "../route";
import { announce } from "../ui/Toast";
import type { Note } from "./NoteFields";
import { sideEffects } from "./notices";

/** The server chooses tags and files where none are given. */
export function save(namespace: string, note: Note, extra: object = {}): Promise<SavedMemory> {
  return api.post<SavedMemory>("v1/memories", {
    namespace,
    ...note,
    title: note.title.trim() || null,
    when: note.when.trim() || null,
    tags: note.tags.length > 0 ? note.tags : null,
    files: note.files.length > 0 ? note.files : null,
    ...extra,
  });
}

export function openSaved(saved: SavedMemory): void {
  announce(saved.duplicate ? "That was known already." : "Saved.", sideEffects(saved));
  navigate(memoryHref(saved.id));
}
