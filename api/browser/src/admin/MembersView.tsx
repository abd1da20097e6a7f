import { api, getAll } from "../api/client";
import type { Membership, Namespace } from "../api/types";
import { useResource } from "../api/useResource";
import { useSession } from "../session";
import { Loading, Problem } from "../ui/Problem";
import { announce } from "../ui/Toast";
import "./admin.css";
import { AddMember, Members } from "./Members";
import { Setting } from "./Setting";
import { Users } from "./Users";
import { useUsers, WHOLE_PAGES } from "./useUsers";

function DefaultRole({ namespace }: { namespace: Namespace }) {
  const isReadByAll = namespace.name === "global";
  async function choose(role: string) {
    await api.patch("v1/namespaces", { namespace: namespace.name, default_role: role || null });
    announce(role ? `Every other person is now a ${role}.` : "Only members have access now.");
  }
  return (
    <div class="card admin-setting">
      <div>
        <h2>Default role</h2>
        <p class="muted">
          For every person who is not listed below. Bots need a role of their own.
        </p>
      </div>
      <Setting
        label="Default role"
        value={namespace.default_role ?? (isReadByAll ? "reader" : "")}
        onChoose={choose}
      >
        {isReadByAll || <option value="">No access</option>}
        <option value="reader">Reader</option>
        <option value="writer">Writer</option>
      </Setting>
    </div>
  );
}

export function MembersView({ namespace }: { namespace: Namespace }) {
  const { user } = useSession();
  const members = useResource(
    (signal) =>
      getAll<Membership>("v1/members", { ...WHOLE_PAGES, namespace: namespace.name }, signal),
    [namespace.name],
  );
  const users = useUsers();

  function reload() {
    members.reload();
    users.reload();
  }

  const shared = { namespace, users: users.data ?? [] };
  return (
    <div class="admin">
      <section>
        <header class="view-header">
          <h1>Members</h1>
          <AddMember {...shared} />
        </header>
        <Problem error={members.error ?? users.error} onRetry={reload} />
        <DefaultRole namespace={namespace} />
        {!members.data && members.loading && <Loading />}
        {members.data?.length === 0 && <p class="muted">Nobody has a role of their own yet.</p>}
        {!!members.data?.length && <Members {...shared} members={members.data} />}
      </section>
      {user.admin && users.data && <Users {...shared} />}
    </div>
  );
}
