import { useState } from "preact/hooks";
import { api, getAll } from "../api/client";
import type { IssuedToken, Token, User } from "../api/types";
import { useResource } from "../api/useResource";
import { useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { Ago, LocalDay } from "../ui/dates";
import { Loading, Problem } from "../ui/Problem";
import "./admin.css";
import { textOf, UserField } from "./fields";
import { nameOf, RevokeDialog } from "./RevokeDialog";
import { Roster, RowButton } from "./Roster";
import { SecretDialog } from "./SecretDialog";
import { useUsers, WHOLE_PAGES } from "./useUsers";

const SOON_MS = 14 * 86_400_000;

const inUseThenNewest = (a: Token, b: Token) =>
  Number(b.in_use) - Number(a.in_use) || Date.parse(b.created_at) - Date.parse(a.created_at);

function Expiry({ at }: { at: string }) {
  const left = Date.parse(at) - Date.now();
  return (
    <>
      <LocalDay at={at} /> {left <= 0 && <span class="badge danger">expired</span>}
      {left > 0 && left < SOON_MS && <span class="badge warning">soon</span>}
    </>
  );
}

function TokenTable({ tokens, onRevoke }: { tokens: Token[]; onRevoke(token: Token): void }) {
  const { admin } = useSession().user;
  return (
    <Roster
      name="tokens"
      items={[...tokens].sort(inUseThenNewest)}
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
          <th scope="row">
            {token.label ?? <span class="muted">No label</span>}{" "}
            {token.in_use && <span class="badge accent">in use here</span>}
          </th>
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
      {!tokens.data && tokens.loading && <Loading />}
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
        <RevokeDialog
          token={revoking}
          tokens={tokens.data ?? []}
          users={users}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </div>
  );
}
