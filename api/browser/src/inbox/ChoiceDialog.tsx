import { useResource } from "../api/useResource";
import { Forecast, isForecast } from "../tending/Forecast";
import { FormDialog } from "../ui/Dialog";
import type { Choice } from "./choices";

interface ChoiceDialogProps {
  choice: Choice;
  onSubmit(wording?: string): Promise<unknown>;
  onClose(): void;
}

function submitOnCtrlEnter(event: KeyboardEvent) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  (event.target as HTMLTextAreaElement).form?.requestSubmit();
}

/** What comes before a choice is carried out: its warning, or its draft to reword. */
export function ChoiceDialog({ choice, onSubmit, onClose }: ChoiceDialogProps) {
  const { label, warning, draft } = choice;
  const forecast = useResource(async (signal) => (await warning?.forecast?.(signal)) ?? [], []);
  if (warning) {
    return (
      <FormDialog
        title={warning.question}
        action={label}
        danger={warning.danger}
        disabled={warning.forecast && !isForecast(forecast)}
        onSubmit={() => onSubmit()}
        onClose={onClose}
      >
        <p>{warning.consequence} This cannot be undone.</p>
        {warning.forecast && <Forecast sentences={forecast} />}
      </FormDialog>
    );
  }
  return (
    <FormDialog
      wide
      title="Accept it in your own words"
      action="Accept"
      onSubmit={(fields) => onSubmit(String(fields.get("content")))}
      onClose={onClose}
    >
      <label class="field">
        <span>Text</span>
        <textarea
          name="content"
          rows={8}
          required
          defaultValue={draft}
          onKeyDown={submitOnCtrlEnter}
        />
        <small>Ctrl+Enter accepts it, with any rule that it offers.</small>
      </label>
    </FormDialog>
  );
}
