import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useSession } from "../session";
import { useSettled } from "../ui/useSettled";

/** What was pasted outlasts a visit to a memory. It may hold secrets, so the address never has it. */
const pasted = new Map<string, string>();

interface Props {
  label: "Diff" | "Prompt";
  namespace: string;
  placeholder: string;
  children(text: string): ComponentChildren;
}

/** A box to paste into, and beside it the answer to what is there. */
export function Trial({ label, namespace, placeholder, children }: Props) {
  const key = JSON.stringify([useSession().user.id, namespace, label]);
  const [text, setText] = useState(pasted.get(key) ?? "");
  const settled = useSettled(text);
  return (
    <div class="code-columns even">
      <div class="field">
        <textarea
          class={`code-pasted ${label.toLowerCase()}`}
          aria-label={label}
          placeholder={placeholder}
          spellcheck={false}
          value={text}
          onInput={({ currentTarget: { value } }) => {
            pasted.set(key, value);
            setText(value);
          }}
        />
        <small>It is not stored, and counts as no use of any memory.</small>
      </div>
      {children(settled)}
    </div>
  );
}
