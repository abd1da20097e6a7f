import "./code.css";
import type { Namespace } from "../api/types";
import { setQuery, useRoute } from "../route";
import { Segmented } from "../ui/Segmented";
import { DiffTrial } from "./DiffTrial";
import { PromptTrial } from "./PromptTrial";
import { Tree } from "./Tree";

const PARTS = { files: "Files", diff: "Try a diff", prompt: "Try a prompt" };
const VIEWS = { files: Tree, diff: DiffTrial, prompt: PromptTrial };

export function CodeView({ namespace }: { namespace: Namespace }) {
  const asked = useRoute().query.get("try");
  const part = asked === "diff" || asked === "prompt" ? asked : "files";
  const View = VIEWS[part];
  return (
    <div class="stack code">
      <header class="view-header">
        <h1>Code</h1>
        <Segmented
          label="Show"
          options={PARTS}
          value={part}
          onChange={(next) => setQuery({ try: next === "files" ? null : next })}
        />
      </header>
      <View namespace={namespace.name} />
    </div>
  );
}
