import { getAll } from "../api/client";
import type { User } from "../api/types";
import { useResource } from "../api/useResource";
import { useSession } from "../session";

export const WHOLE_PAGES = { limit: 1000 };

/** Everyone on the server for its administrators, and nobody for others, who may not list them. */
export function useUsers() {
  const { admin } = useSession().user;
  return useResource(
    async (signal) => (admin ? getAll<User>("v1/users", WHOLE_PAGES, signal) : []),
    [admin],
  );
}
