import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Namespace, Role, User } from "../api/types";

const ROLES: Record<Role, string> = { reader: "Reader", writer: "Writer", admin: "Admin" };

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

interface RoleFieldProps {
  label: string;
  namespace: Namespace;
  /** Further options. */
  children?: ComponentChildren;
}

/** The field `role`. It starts at the default role, since a lesser one takes rights away. */
export function RoleField({ label, namespace, children }: RoleFieldProps) {
  const [role, setRole] = useState<string>(namespace.default_role ?? "reader");
  return (
    <label class="field">
      <span>{label}</span>
      <select name="role" value={role} onChange={(event) => setRole(event.currentTarget.value)}>
        <RoleOptions />
        {children}
      </select>
      <small>
        {role === "reader" && namespace.default_role === "writer"
          ? "Every other person is a writer here, so this takes the right to write away."
          : "Readers recall, writers also save and tend, and admins also manage members."}
      </small>
    </label>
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
