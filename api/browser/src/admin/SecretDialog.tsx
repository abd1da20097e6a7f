import type { IssuedToken } from "../api/types";
import { shellWord } from "../commands";
import { Dialog } from "../ui/Dialog";
import { LocalDay } from "../ui/dates";
import { Command } from "../ui/Empty";

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

interface SecretProps {
  issued: IssuedToken;
  forBot: boolean;
  onClose(): void;
}

export function SecretDialog({ issued, forBot, onClose }: SecretProps) {
  const url = shellWord(issued.url);
  return (
    <Dialog title={`Token for ${issued.user}`} wide onClose={onClose}>
      <div class="stack">
        <p>
          Copy it now: it is shown this once. It expires on <LocalDay at={issued.expires_at} />.
        </p>
        <Command>{issued.token}</Command>
        <p>{forBot ? "Set these where the bot runs:" : "To use it from a terminal, run:"}</p>
        <Command>
          {forBot
            ? `TEAMLORE_URL=${url} TEAMLORE_TOKEN=${issued.token}`
            : `teamlore login ${url} --token ${issued.token}`}
        </Command>
        {LOOPBACK.includes(new URL(issued.url).hostname) && (
          <p class="muted">
            That URL works on the server’s own machine only; see <code>teamlore serve --host</code>.
          </p>
        )}
        <div class="dialog-actions">
          <button type="button" class="button primary" onClick={onClose}>
            Done
          </button>
        </div>
      </div>
    </Dialog>
  );
}
