import type { IssuedToken } from "../api/types";
import { shellWord } from "../commands";
import { Dialog } from "../ui/Dialog";
import { LocalDay } from "../ui/dates";
import { Command } from "../ui/Empty";

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];
// Runs the tool that uv has just installed, whose folder may not be on the PATH yet.
const INSTALLED = "uvx --offline --from teamlore-client";

interface SecretProps {
  issued: IssuedToken;
  forBot: boolean;
  onClose(): void;
}

export function SecretDialog({ issued, forBot, onClose }: SecretProps) {
  const url = shellWord(issued.url);
  const login = `teamlore login ${url} --token ${issued.token}`;
  return (
    <Dialog title={`Token for ${issued.user}`} wide precious onClose={onClose}>
      <div class="stack">
        <p>
          Copy it now: it is shown this once. It expires on <LocalDay at={issued.expires_at} />.
        </p>
        <Command>{issued.token}</Command>
        {!forBot && issued.client && (
          <>
            <p>To install the client with uv, log in and connect the coding tools, paste:</p>
            <Command>
              {`uv tool install ${shellWord(issued.client)} && ${INSTALLED} ${login} --setup`}
            </Command>
          </>
        )}
        <p>{forBot ? "Set these where the bot runs:" : "Only to log in from a terminal, run:"}</p>
        <Command>{forBot ? `TEAMLORE_URL=${url} TEAMLORE_TOKEN=${issued.token}` : login}</Command>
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
