import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { IssuedToken, Namespace, User } from "../api/types";
import { useAction } from "../api/useAction";
import { useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { announce } from "../ui/Toast";
import { RoleField, textOf } from "./fields";
import { Roster, RowButton } from "./Roster";
import { SecretDialog } from "./SecretDialog";

export function UserBadges({ user }: { user?: User }) {
  return (
    <>
      {user?.bot && <span class="badge">bot</span>}
      {user?.admin && <span class="badge accent">server admin</span>}
      {user?.disabled && <span class="badge danger">disabled</span>}
    </>
  );
}

function NewUserFields({ namespace }: { namespace: Namespace }) {
  return (
    <>
      <label class="field">
        <span>Name</span>
        <input name="name" required autocomplete="off" />
      </label>
      <label class="field">
        <span>Kind</span>
        <select name="kind">
          <option value="person">Person</option>
          <option value="bot">Bot</option>
        </select>
      </label>
      <RoleField label={`Role in ${namespace.name}`} namespace={namespace}>
        <option value="">None of their own</option>
      </RoleField>
    </>
  );
}

interface UsersProps {
  namespace: Namespace;
  users: User[];
}

/** Everyone on the server. It is for the server's administrators. */
export function Users({ namespace, users }: UsersProps) {
  const self = useSession().user;
  const { run, error } = useAction();
  const [isAdding, setAdding] = useState(false);
  const [welcome, setWelcome] = useState<{ issued: IssuedToken; forBot: boolean }>();
  const [disabling, setDisabling] = useState<User>();

  // If a later step fails, sending the form again goes on from the user that exists by then.
  const created = useRef<{ typed: string; user: User } | undefined>(undefined);

  async function add(fields: FormData) {
    const [typed, role] = [textOf(fields, "name"), fields.get("role")];
    if (created.current?.typed !== typed) {
      const request = { name: typed, bot: fields.get("kind") === "bot" };
      created.current = { typed, user: await api.post<User>("v1/users", request) };
    }
    const { name, bot } = created.current.user;
    if (role) await api.put("v1/members", { namespace: namespace.name, user: name, role });
    const issued = await api.post<IssuedToken>("v1/tokens", { user: name });
    created.current = undefined;
    setAdding(false);
    setWelcome({ issued, forBot: bot });
    announce(`Added ${name}.`);
  }

  async function setDisabled({ name }: User, disabled: boolean) {
    await api.patch(`v1/users/${encodeURIComponent(name)}`, { disabled });
    announce(disabled ? `Disabled ${name}.` : `Enabled ${name}, who needs a new token.`);
  }

  const row = (user: User) => (
    <tr key={user.id}>
      <th scope="row">
        {user.name} <UserBadges user={user} />
      </th>
      <td>
        {user.id !== self.id && (
          <RowButton
            verb={user.disabled ? "Enable" : "Disable"}
            object={user.name}
            onClick={() =>
              user.disabled ? run(() => setDisabled(user, false)) : setDisabling(user)
            }
          />
        )}
      </td>
    </tr>
  );

  return (
    <section>
      <header class="view-header">
        <div>
          <h2>Users of this server</h2>
          <p class="muted">People and bots, whichever namespaces they work in.</p>
        </div>
        <button type="button" class="button" onClick={() => setAdding(true)}>
          New user
        </button>
      </header>
      <Problem error={error} />
      <Roster
        name="users"
        items={users}
        textOf={(user) => user.name}
        headings={<th>User</th>}
        row={row}
      />
      {isAdding && (
        <FormDialog
          title="New user"
          action="Add user"
          onSubmit={add}
          onClose={() => setAdding(false)}
        >
          <NewUserFields namespace={namespace} />
        </FormDialog>
      )}
      {welcome && <SecretDialog {...welcome} onClose={() => setWelcome(undefined)} />}
      {disabling && (
        <FormDialog
          title={`Disable ${disabling.name}?`}
          action="Disable"
          danger
          onSubmit={() => setDisabled(disabling, true)}
          onClose={() => setDisabling(undefined)}
        >
          <p>Their tokens end for good. Their memories stay.</p>
        </FormDialog>
      )}
    </section>
  );
}
