import { api } from "../api/client";
import type { EditedMemory, Memory, Scope } from "../api/types";
import { useResource } from "../api/useResource";
import { useSettled } from "../ui/useSettled";
import { inSentences } from "./Forecast";

/** The fields whose change can reach other people and other memories, and the text they get. */
export type Standing = Partial<Pick<Memory, "scope" | "status" | "content">>;

const READERS: Record<Scope, string> = {
  shared: "Everyone in its namespace will get it, in every tool.",
  coding: "Everyone in its namespace will get it, but not through a general assistant.",
  personal: "Only you will see it. The team and its agents will lose it.",
};

function sentencesFor(before: Memory, asked: Standing, after: EditedMemory): string[] {
  const overridden = after.overridden.filter((name) => !before.overridden.includes(name));
  return [
    after.scope !== before.scope && READERS[after.scope],
    after.status !== (asked.status ?? before.status) && `It will count as ${after.status}.`,
    ...inSentences(after.consequences),
    overridden.length > 0 && `Imports will no longer change its ${overridden.join(" or ")}.`,
  ].filter((sentence) => sentence !== false);
}

/** Has the server try the change, if there is one. */
export function useEditForecast(memory: Memory, asked: Standing) {
  const content = useSettled(asked.content ?? "");
  return useResource(
    async (signal) => {
      if (!asked.scope && !asked.status) return [];
      const [path, request] = [`v1/memories/${memory.id}`, { ...asked, preview: true }];
      return sentencesFor(memory, asked, await api.ask(path, request, signal, "PATCH"));
    },
    [asked.scope, asked.status, content],
  );
}
