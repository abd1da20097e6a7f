import { useId } from "preact/hooks";
import type { Role, User } from "../api/types";

const ROLES: Record<Role, string> = { reader: "Reader", writer: "Writer", admin: "Admin" };

export const ROLE_HINT =
  "Readers recall, writers also save and tend, and admins also manage members.";

export function RoleOptions() {
  return (
    <>
      {Object.entries(ROLES).map(([role, label]) => (
        <option key={role} value={role}>
          {label}
        </option>
      ))}
    </>
  );
}

/** The field `user`, which suggests those of `users` who are not disabled. */
export function UserField({ users, initial }: { users: User[]; initial?: string }) {
  const id = useId();
  return (
    <>
      <label class="field">
        <span>User</span>
        <input name="user" list={id} defaultValue={initial} required autocomplete="off" />
      </label>
      <datalist id={id}>
        {users.map((user) => user.disabled || <option key={user.id} value={user.name} />)}
      </datalist>
    </>
  );
}

export const textOf = (fields: FormData, name: string) => String(fields.get(name) ?? "").trim();
