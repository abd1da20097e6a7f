// Paths are relative, since a proxy may mount the server under a path of its own.

import { type Query, withQuery } from "../query";
import { createStore } from "../store";
import type { Page, SignIn } from "./types";

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The sign-in that requests run under. It is `lapsed` once the server has refused it. */
export const signedIn = createStore<(SignIn & { lapsed?: true }) | null>(null);

async function send(method: string, url: string, body: unknown, signal?: AbortSignal) {
  const headers = new Headers();
  const csrf = signedIn.get()?.csrf;
  if (csrf && method !== "GET") headers.set("X-CSRF-Token", csrf);
  if (body !== undefined) headers.set("Content-Type", "application/json");
  try {
    return await fetch(url, { method, headers, signal, body: JSON.stringify(body) });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "The server did not answer. Check that it is running, and try again.");
  }
}

/** Another tab may have signed in since, which changes the cookie and its CSRF token. */
async function renewCsrf(old: SignIn): Promise<boolean> {
  const response = await send("GET", "v1/sign-in", undefined);
  const fresh: SignIn | null = response.ok ? await response.json() : null;
  if (!fresh || fresh.csrf === old.csrf) return false;
  signedIn.set(fresh);
  return fresh.user.id === old.user.id;
}

async function request<T>(method: string, url: string, body?: unknown, signal?: AbortSignal) {
  const sentUnder = signedIn.get();
  let response = await send(method, url, body, signal);
  if (response.status === 403 && sentUnder && method !== "GET" && (await renewCsrf(sentUnder))) {
    response = await send(method, url, body, signal);
  }
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as T;
  if (response.status === 401 && sentUnder && sentUnder === signedIn.get()) {
    signedIn.set({ ...sentUnder, lapsed: true });
  }
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) =>
    request<T>("GET", withQuery(path, query), undefined, signal),
  post: <T>(path: string, body?: unknown, signal?: AbortSignal) =>
    request<T>("POST", path, body, signal),
  put: <T>(path: string, body?: unknown) => request<T>("PUT", path, body),
  patch: <T>(path: string, body?: unknown) => request<T>("PATCH", path, body),
  delete: <T = void>(path: string, query?: Query) => request<T>("DELETE", withQuery(path, query)),
};

/** Every item of a short list, such as the namespaces, over all its pages. */
export async function getAll<T>(path: string, query?: Query, signal?: AbortSignal): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<T> = await api.get(path, { ...query, cursor }, signal);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}
