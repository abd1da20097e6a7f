import { useEffect, useState } from "preact/hooks";
import type { Namespace } from "../api/types";
import { useAction } from "../api/useAction";
import { useSession } from "../session";
import type { Choice, Outcome } from "./choices";

const REFUSALS = [403, 404, 409];

type Done = (Outcome & { id: string })[];

/** What can be undone, by user and namespace. It outlasts a look at another view. */
const histories = new Map<string, Done>();

interface Chosen {
  id: string;
  choice: Choice;
}

/**
 * Carries out choices and takes them back, the latest first. None of this lives in a card, so that
 * a draft or an error outlasts a card that a colleague has settled.
 */
export function useSettling(namespace: Namespace, listed: string[]) {
  const { run, busy, error } = useAction();
  const [asked, setAsked] = useState<Chosen>();
  const owner = `${useSession().user.id} ${namespace.id}`;
  const done = histories.get(owner) ?? [];
  histories.set(owner, done);
  const [said, setSaid] = useState(done.at(-1)?.said);
  // What is settled, but stays in the lists until they have loaded again.
  const [gone, setGone] = useState<string[]>([]);
  const last = done.at(-1);
  useEffect(() => {
    if (gone.some((id) => !listed.includes(id))) {
      setGone((ids) => ids.filter((id) => listed.includes(id)));
    }
  });

  async function settle({ id, choice }: Chosen, wording?: string) {
    const outcome = await choice.run(wording);
    setGone((ids) => [...ids, id]);
    setSaid(outcome.said);
    if (outcome.undo) done.push({ ...outcome, id });
  }

  function choose(id: string, choice: Choice) {
    run(async () => {
      if (choice.warning || choice.draft) setAsked({ id, choice });
      else await settle({ id, choice });
    });
  }

  function undoLast(onUndone: (id: string) => void) {
    run(async () => {
      if (!last?.undo) return;
      const outcome = await last.undo().catch((error) => {
        // A refusal is final, and must not bar the way to the earlier choices.
        if (REFUSALS.includes(error.status)) done.pop();
        throw error;
      });
      onUndone(last.id);
      done.pop();
      setGone((ids) => ids.filter((id) => id !== last.id));
      setSaid(outcome.said);
    });
  }

  const dialog = asked && {
    choice: asked.choice,
    onSubmit: (wording?: string) => settle(asked, wording),
    onClose: () => setAsked(undefined),
  };
  // It must not seem to take back what was just announced, unless it does.
  const undoLabel = last && (last.said === said && !error ? "Undo" : "Undo an earlier choice");
  return { busy, error, said, gone, dialog, choose, undoLast, undoLabel };
}
