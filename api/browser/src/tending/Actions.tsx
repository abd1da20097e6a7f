import { useState } from "preact/hooks";
import type { Memory, Namespace } from "../api/types";
import { canWrite } from "../session";
import { EditDialog } from "./EditDialog";
import { ForgetDialog } from "./ForgetDialog";
import { LinkDialog } from "./LinkDialog";
import { PinButton } from "./PinButton";
import { PromoteDialog } from "./PromoteDialog";
import type { TendingProps } from "./props";
import { SupersedeDialog } from "./SupersedeDialog";

const DIALOGS = {
  Edit: EditDialog,
  Link: LinkDialog,
  Supersede: SupersedeDialog,
  Promote: PromoteDialog,
  Forget: ForgetDialog,
};
type Action = keyof typeof DIALOGS;

function actionsOn(memory: Memory, namespace: Namespace): Action[] {
  const written = memory.kind !== "code";
  const possible: Record<Action, boolean> = {
    Edit: written,
    Link: true,
    Supersede: written && memory.status !== "superseded",
    // Promoting a session's memory hands it to the team, unless it is personal.
    Promote:
      memory.lifetime !== "persistent" && (canWrite(namespace) || memory.scope === "personal"),
    Forget: true,
  };
  return (Object.keys(possible) as Action[]).filter((action) => possible[action]);
}

/** The buttons for someone who may change the memory. */
export function Actions(props: Omit<TendingProps, "onClose">) {
  const [open, setOpen] = useState<Action>();
  const Open = open && DIALOGS[open];
  return (
    <div class="row">
      {actionsOn(props.memory, props.namespace).map((action) => (
        <button
          key={action}
          type="button"
          class={action === "Forget" ? "button danger" : "button"}
          onClick={() => setOpen(action)}
        >
          {action}
        </button>
      ))}
      {props.memory.kind !== "code" && <PinButton {...props} />}
      {Open && <Open {...props} onClose={() => setOpen(undefined)} />}
    </div>
  );
}
