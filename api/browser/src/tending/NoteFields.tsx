// The form that adding, editing and superseding share.

import "./tending.css";
import type { Memory, Scope, Status } from "../api/types";

const TITLE_CHARS = 300;
const WHEN_CHARS = 300;
const STATED: Status[] = ["current", "proposed", "rejected"];

export type Note = Pick<Memory, "content" | "scope" | "status" | "tags" | "files"> & {
  title: string;
  when: string;
};

export const BLANK: Note = {
  title: "",
  content: "",
  when: "",
  scope: "shared",
  status: "current",
  tags: [],
  files: [],
};

/** Reads the form. A field that it did not show keeps its value from `initial`. */
export function noteIn(form: FormData, initial: Note): Note {
  const text = (name: "title" | "content" | "when" | "scope" | "status") =>
    String(form.get(name) ?? initial[name]);
  const list = (name: "tags" | "files", separator: string) =>
    String(form.get(name))
      .split(separator)
      .map((each) => each.trim())
      .filter(Boolean);
  return {
    title: text("title"),
    content: text("content"),
    when: text("when"),
    scope: text("scope") as Scope,
    status: text("status") as Status,
    tags: list("tags", ","),
    files: list("files", "\n"),
  };
}

interface SelectProps {
  label: string;
  name: string;
  initial: string;
  options: string[];
  onChoose?(name: string, value: string): void;
}

function Select(props: SelectProps) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select
        name={props.name}
        onChange={(event) => props.onChoose?.(props.name, event.currentTarget.value)}
      >
        {[...new Set([props.initial, ...props.options])].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

interface Props {
  initial: Note;
  /** The scopes to choose from. */
  scopes: Scope[];
  /** It keeps its initial status. */
  fixedStatus?: boolean;
  /** The file that holds the text, if it cannot be changed here. */
  file?: string | null;
  /** Follows the status and the scope. */
  onChoose?: SelectProps["onChoose"];
}

export function NoteFields({ initial, scopes, fixedStatus, file, onChoose }: Props) {
  return (
    <>
      <label class="field">
        <span>Title</span>
        <input
          name="title"
          defaultValue={initial.title}
          maxLength={TITLE_CHARS}
          placeholder="Optional"
          autocomplete="off"
        />
      </label>
      {file ? (
        <p class="notice">
          <span>
            The text comes from <code>{file}</code>. Edit that file, and import it again.
          </span>
        </p>
      ) : (
        <label class="field">
          <span>Text</span>
          <textarea
            name="content"
            rows={7}
            defaultValue={initial.content}
            onInput={(event) => onChoose?.("content", event.currentTarget.value)}
            placeholder="What holds, and why. Markdown works."
            required
          />
        </label>
      )}
      <label class="field">
        <span>Applies</span>
        <input
          name="when"
          defaultValue={initial.when}
          maxLength={WHEN_CHARS}
          placeholder="Optional, such as: when changing retries or timeouts"
          autocomplete="off"
        />
      </label>
      <div class="note-fields">
        <label class="field">
          <span>Tags</span>
          <input
            name="tags"
            defaultValue={initial.tags.join(", ")}
            placeholder="Separated by commas"
            autocomplete="off"
          />
        </label>
        {!fixedStatus && (
          <Select
            label="Status"
            name="status"
            initial={initial.status}
            options={STATED}
            onChoose={onChoose}
          />
        )}
        {scopes.length > 1 && (
          <Select
            label="Scope"
            name="scope"
            initial={initial.scope}
            options={scopes}
            onChoose={onChoose}
          />
        )}
      </div>
      <label class="field">
        <span>Files</span>
        <textarea
          name="files"
          rows={2}
          defaultValue={initial.files.join("\n")}
          placeholder="The files or folders that it governs, one a line"
        />
      </label>
    </>
  );
}
