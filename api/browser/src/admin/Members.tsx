import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Membership, Namespace, User } from "../api/types";
import { useSession } from "../session";
import { FormDialog } from "../ui/Dialog";
import { announce } from "../ui/Toast";
import { RoleField, RoleOptions, textOf, UserField } from "./fields";
import { Roster, RowButton } from "./Roster";
import { Setting } from "./Setting";
import { UserBadges } from "./Users";

interface Props {
  namespace: Namespace;
  users: User[];
}

async function grant(namespace: Namespace, user: string, role: string, more?: { if_absent: true }) {
  const request = { namespace: namespace.name, user, role, ...more };
  const given = await api.put<Membership>("v1/members", request);
  announce(`${given.user} is now ${given.role === "admin" ? "an" : "a"} ${given.role}.`);
}

export function AddMember({ namespace, users }: Props) {
  const [isOpen, setOpen] = useState(false);
  const add = (fields: FormData) =>
    grant(namespace, textOf(fields, "user"), textOf(fields, "role"), { if_absent: true });
  return (
    <>
      <button type="button" class="button primary" onClick={() => setOpen(true)}>
        Add member
      </button>
      {isOpen && (
        <FormDialog title="Add a member" action="Add" onSubmit={add} onClose={() => setOpen(false)}>
          <UserField users={users} />
          <RoleField label="Role" namespace={namespace} />
        </FormDialog>
      )}
    </>
  );
}

/** Those who hold a role of their own. Nobody can lock themselves out here. */
export function Members({ namespace, users, members }: Props & { members: Membership[] }) {
  const self = useSession().user;
  const [removing, setRemoving] = useState<string>();

  async function remove(user: string) {
    await api.delete("v1/members", { namespace: namespace.name, user });
    announce(`Removed ${user}.`);
  }

  function row({ user, role }: Membership) {
    const isFixed = user === self.name && !self.admin;
    return (
      <tr key={user}>
        <th scope="row">
          {user} {user === self.name && <span class="badge">you</span>}
          <UserBadges user={users.find((each) => each.name === user)} />
        </th>
        <td class="role">
          {isFixed ? (
            "Admin"
          ) : (
            <Setting
              label={`Role of ${user}`}
              value={role}
              onChoose={(chosen) => grant(namespace, user, chosen)}
            >
              <RoleOptions />
            </Setting>
          )}
        </td>
        <td>
          {isFixed || <RowButton verb="Remove" object={user} onClick={() => setRemoving(user)} />}
        </td>
      </tr>
    );
  }

  return (
    <>
      <Roster
        name="members"
        items={members}
        textOf={(member) => `${member.user} ${member.role}`}
        headings={
          <>
            <th>Member</th>
            <th>Role</th>
          </>
        }
        row={row}
      />
      {removing && (
        <FormDialog
          title={`Remove ${removing}?`}
          action="Remove"
          danger
          onSubmit={() => remove(removing)}
          onClose={() => setRemoving(undefined)}
        >
          <p>
            What they saved stays.
            {namespace.default_role &&
              ` A person still has the default role here, ${namespace.default_role}.`}
          </p>
        </FormDialog>
      )}
    </>
  );
}
