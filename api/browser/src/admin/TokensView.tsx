import { useState } from "preact/hooks";
import { api, getAll } from "../api/client";
import type { IssuedToken, Token, User } from "../api/types";
import { useResource } from "../api/useResource";
import { useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { Ago, LocalDay } from "../ui/dates";
import { Problem } from "../ui/Problem";
import { announce } from "../ui/Toast";
import "./admin.css";
import { textOf, UserField } from "./fields";
import { Roster, RowButton } from "./Roster";
import { SecretDialog } from "./SecretDialog";
import { useUsers, WHOLE_PAGES } from "./useUsers";

const SOON_MS = 14 * 86_400_000;

const nameOf = (token: Token) =>
  token.label ? `the token “${token.label}” of ${token.user}` : `a token of ${token.user}`;

function Expiry({ at }: { at: string }) {
  const left = Date.parse(at) - Date.now();
  return (
    <>
      <LocalDay at={at} />
      {left <= 0 && <span class="badge danger">expired</span>}
      {left > 0 && left < SOON_MS && <span class="badge warning">soon</span>}
    </>
  );
}

function TokenTable({ tokens, onRevoke }: { tokens: Token[]; onRevoke(token: Token): void }) {
  const { admin } = useSession().user;
  return (
    <Roster
      name="tokens"
      items={[...tokens].sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at))}
      textOf={(token) => `${token.user} ${token.label ?? ""}`}
      headings={
        <>
          <th>Label</th>
          {admin && <th>User</th>}
          <th class="minor">Issued</th>
          <th>Expires</th>
        </>
      }
      row={(token) => (
        <tr key={token.id}>
          {token.label ? <th scope="row">{token.label}</th> : <td class="muted">No label</td>}
          {admin && <td>{token.user}</td>}
          <td class="minor muted">
            <Ago at={token.created_at} /> by {token.created_by}
          </td>
          <td>
            <Expiry at={token.expires_at} />
          </td>
          <td>
            <RowButton verb="Revoke" object={nameOf(token)} onClick={() => onRevoke(token)} />
          </td>
        </tr>
      )}
    />
  );
}

interface IssueProps {
  users: User[];
  onIssued(token: IssuedToken): void;
  onClose(): void;
}

function IssueDialog({ users, onIssued, onClose }: IssueProps) {
  const { user } = useSession();
  const issue = (fields: FormData) =>
    api.post<IssuedToken>("v1/tokens", {
      user: textOf(fields, "user") || user.name,
      label: textOf(fields, "label") || null,
      days: Number(fields.get("days")),
    });
  return (
    <FormDialog
      title="New token"
      action="Issue token"
      onSubmit={(fields) => issue(fields).then(onIssued)}
      onClose={onClose}
    >
      {user.admin && <UserField users={users} initial={user.name} />}
      <label class="field">
        <span>Label</span>
        <input name="label" placeholder="Where it is used, such as laptop" autocomplete="off" />
      </label>
      <label class="field">
        <span>Days until it expires</span>
        <input name="days" type="number" min={1} max={3650} defaultValue="365" required />
      </label>
    </FormDialog>
  );
}

export function TokensView() {
  const { user } = useSession();
  const tokens = useResource((signal) => getAll<Token>("v1/tokens", WHOLE_PAGES, signal), []);
  const users = useUsers().data ?? [];
  const [isIssuing, setIssuing] = useState(false);
  const [issued, setIssued] = useState<IssuedToken>();
  const [revoking, setRevoking] = useState<Token>();

  function onIssued(token: IssuedToken) {
    setIssuing(false);
    setIssued(token);
    tokens.reload();
  }

  async function revoke(token: Token) {
    await api.delete(`v1/tokens/${encodeURIComponent(token.id)}`);
    announce(`Revoked ${nameOf(token)}.`);
    tokens.reload();
  }

  return (
    <div class="admin">
      <header class="view-header">
        <div>
          <h1>Tokens</h1>
          <p class="muted">
            {user.admin ? "Everyone’s" : "Your"} keys for the command line, agents and CI.
          </p>
        </div>
        {(user.admin || !user.bot) && (
          <button type="button" class="button primary" onClick={() => setIssuing(true)}>
            New token
          </button>
        )}
      </header>
      <Problem error={tokens.error} onRetry={tokens.reload} />
      {tokens.data && <TokenTable tokens={tokens.data} onRevoke={setRevoking} />}
      {isIssuing && (
        <IssueDialog users={users} onIssued={onIssued} onClose={() => setIssuing(false)} />
      )}
      {issued && (
        <SecretDialog
          issued={issued}
          forBot={users.some((each) => each.name === issued.user && each.bot)}
          onClose={() => setIssued(undefined)}
        />
      )}
      {revoking && (
        <FormDialog
          title={`Revoke ${nameOf(revoking)}?`}
          action="Revoke"
          danger
          onSubmit={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          <p>
            Whatever uses it stops working at once, as does any browser that signed in with it, and
            every token that was issued with it, whoever’s it is.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
