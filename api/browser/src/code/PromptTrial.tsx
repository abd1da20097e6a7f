import { atStart, onPrompt, Told } from "./Told";
import { Trial } from "./Trial";

const SLASH_COMMAND = /^\s*\/[\w:-]+(\s|$)/;

function Answer({ namespace, prompt }: { namespace: string; prompt: string }) {
  if (SLASH_COMMAND.test(prompt)) {
    return <p class="muted">An agent is told nothing for a slash command.</p>;
  }
  if (!prompt.trim()) {
    const title = "Before any prompt, an agent is told";
    return <Told key="start" title={title} namespace={namespace} question={atStart} />;
  }
  return (
    <div class="code-section">
      <Told title="An agent is told" namespace={namespace} question={onPrompt(prompt)} />
      <p class="muted">In a session, it is not told the same thing twice.</p>
    </div>
  );
}

export function PromptTrial({ namespace }: { namespace: string }) {
  return (
    <Trial label="Prompt" namespace={namespace} placeholder="Type what you would ask of an agent">
      {(prompt) => <Answer namespace={namespace} prompt={prompt} />}
    </Trial>
  );
}
