import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Namespace, User } from "./api/types";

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

export function canAdminister(namespace: Namespace, user: User): boolean {
  return user.admin || namespace.role === "admin";
}
