import { ApiError, api, signedIn } from "../api/client";
import type { SignIn } from "../api/types";

export async function signIn(credentials: { token: string } | { code: string }): Promise<void> {
  signedIn.set(await api.post<SignIn>("v1/sign-in", credentials));
}

/** Picks up the sign-in of an earlier visit, if its cookie still holds. */
export async function resume(): Promise<void> {
  await api.get<SignIn>("v1/sign-in").then(signedIn.set, ignoreRefusal);
}

export async function signOut(): Promise<void> {
  await api.delete("v1/sign-in").catch(ignoreRefusal);
  signedIn.set(null);
}

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 401)) throw error;
}
