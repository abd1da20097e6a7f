import { api } from "../api/client";
import type { Token, User } from "../api/types";
import { useSession } from "../session";
import { counted } from "../ui/counted";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";

export const nameOf = (token: Token) =>
  token.label ? `the token “${token.label}” of ${token.user}` : `a token of ${token.user}`;

/** The ids of the token, of those that it issued, and of theirs in turn. */
function withDescendants(token: Token, tokens: Token[]): Set<string> {
  const found = new Set([token.id]);
  for (const id of found) {
    for (const each of tokens) if (each.issued_by === id) found.add(each.id);
  }
  return found;
}

interface Props {
  token: Token;
  /** All the tokens and users that this user may list. */
  tokens: Token[];
  users: User[];
  onClose(): void;
}

function SigningOut({ left, users }: { left: Token[]; users: User[] }) {
  const self = useSession().user;
  const hasToken = ({ name }: User) =>
    left.some((each) => each.user === name && Date.parse(each.expires_at) > Date.now());
  const isLastAdmin = self.admin && !users.some((each) => each.admin && hasToken(each));
  return (
    <>
      <div class="notice danger">
        <p>
          <strong>This signs you out.</strong>{" "}
          {isLastAdmin ? (
            <>
              No administrator will have a token left. The only way back in is to run{" "}
              <code>teamlore recover</code> on the server’s machine.
            </>
          ) : (
            hasToken(self) || "You will have no token left, until an administrator issues one."
          )}
        </p>
        <p>
          To replace only its secret, run <code>teamlore token rotate</code> with it.
        </p>
      </div>
      <label class="row">
        <input type="checkbox" required />
        Revoke the token that I am using
      </label>
    </>
  );
}

export function RevokeDialog({ token, tokens, users, onClose }: Props) {
  const ending = withDescendants(token, tokens);
  const issued = tokens.filter((each) => each.id !== token.id && ending.has(each.id));
  const holders = [...new Set(issued.map((each) => each.user))];

  async function revoke() {
    await api.delete(`v1/tokens/${encodeURIComponent(token.id)}`);
    announce(`Revoked ${nameOf(token)}.`);
  }

  return (
    <FormDialog
      title={`Revoke ${nameOf(token)}?`}
      action="Revoke"
      danger
      onSubmit={revoke}
      onClose={onClose}
    >
      <p>Whatever uses it stops working at once, as does any browser that signed in with it.</p>
      {issued.length > 0 && (
        <p class="notice warning">
          It also ends {counted(issued.length, "token")} issued with it, held by{" "}
          {holders.length > 5 ? `${holders.length} users` : holders.join(", ")}.
        </p>
      )}
      {[token, ...issued].some((each) => each.in_use) && (
        <SigningOut left={tokens.filter((each) => !ending.has(each.id))} users={users} />
      )}
    </FormDialog>
  );
}
