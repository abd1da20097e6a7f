import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Namespace, User } from "./api/types";

/** The namespace that every person reads. */
export const GLOBAL = "global";

export interface Session {
  user: User;
  namespaces: Namespace[];
  /** Loads the namespaces and roles again. */
  refresh(): void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("There is no session outside the signed-in page.");
  return session;
}

export function canWrite(namespace: Namespace): boolean {
  return namespace.role === "writer" || namespace.role === "admin";
}

export function canWriteIn(name: string, namespaces: Namespace[]): boolean {
  return namespaces.some((each) => each.name === name && canWrite(each));
}

export function canAdminister(namespace: Namespace, user: User): boolean {
  return user.admin || namespace.role === "admin";
}

/** Finds a namespace as the server does: by a present or former name, in any letter case. */
export function findNamespace(namespaces: Namespace[], name: string): Namespace | undefined {
  const key = (text: string) => text.trim().normalize().toLowerCase();
  return namespaces.find((each) => [each.name, ...each.former_names].map(key).includes(key(name)));
}

/** One that is missing may be newer than the list, which is then loaded once more. */
export function useNamespace(name: string | null | undefined): Namespace | undefined {
  const { namespaces, refresh } = useSession();
  const found = name ? findNamespace(namespaces, name) : undefined;
  useEffect(() => {
    if (name && !found) refresh();
  }, [name]);
  return found;
}
