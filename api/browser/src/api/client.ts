// Paths are relative, since a proxy may mount the server under a path of its own.

import { type Query, withQuery } from "../query";
import { createStore } from "../store";
import { noteChange } from "./changes";
import type { Page, SignIn } from "./types";

// A server's first save waits up to 20 s for a model.
const PATIENCE_MS = 30_000;

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the same request may work later. */
export const mayPass = (error: Error) =>
  error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);

interface Options {
  body?: unknown;
  signal?: AbortSignal;
  key?: string;
}

/** The sign-in that requests run under. It is `lapsed` once the server has refused it. */
export const signedIn = createStore<(SignIn & { lapsed?: true }) | null>(null);

/** The idempotency keys of writes that no answer has confirmed. They may have been carried out. */
const unconfirmed = new Map<string, string>();

let waiting = new AbortController();

/** Fails the requests under way that have no signal of their own, as if their time were up. */
export function stopWaiting(): void {
  waiting.abort();
  waiting = new AbortController();
}

/** Returns the status and the whole body, so that the time limit covers both. */
async function send(method: string, url: string, { body, signal, key }: Options = {}) {
  const headers = new Headers();
  const csrf = signedIn.get()?.csrf;
  if (csrf && method !== "GET") headers.set("X-CSRF-Token", csrf);
  if (body !== undefined) headers.set("Content-Type", "application/json");
  if (key) headers.set("Idempotency-Key", key);
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    const response = await fetch(url, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.any([signal ?? waiting.signal, patience.signal]),
    });
    const isJson =
      response.headers.get("Content-Type")?.includes("json") && response.status !== 204;
    const reply = isJson ? await response.json() : undefined;
    return { ok: response.ok, status: response.status, reply };
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "The server did not answer. Check that it is running, and try again.");
  } finally {
    clearTimeout(timer);
  }
}

/** Another tab may have signed in since, which changes the cookie and its CSRF token. */
async function renewCsrf(old: SignIn): Promise<boolean> {
  const { ok, reply: fresh } = await send("GET", "v1/sign-in");
  if (!ok || fresh.csrf === old.csrf) return false;
  signedIn.set(fresh);
  return fresh.user.id === old.user.id;
}

async function request<T>(method: string, url: string, options: Options): Promise<T> {
  const sentUnder = signedIn.get();
  let answer = await send(method, url, options);
  if (answer.status === 403 && sentUnder && method !== "GET" && (await renewCsrf(sentUnder))) {
    answer = await send(method, url, options);
  }
  const { ok, status, reply } = answer;
  if (ok) return reply;
  if (status === 401 && sentUnder && sentUnder === signedIn.get()) {
    signedIn.set({ ...sentUnder, lapsed: true });
  }
  throw new ApiError(status, reply?.detail ?? `The server answered ${status}.`);
}

/** Sending it again after a lost answer is safe. Even a refusal may mean that the page is stale. */
async function write<T>(method: string, url: string, body?: unknown): Promise<T> {
  const sent = JSON.stringify([method, url, body]);
  // `randomUUID` is missing over plain HTTP.
  const key = unconfirmed.get(sent) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unconfirmed.set(sent, key);
  try {
    const reply = await request<T>(method, url, { body, key });
    unconfirmed.delete(sent);
    return reply;
  } catch (error) {
    // What the key stood for has been forgotten since. No other refusal says that it is spent.
    if ((error as ApiError).status === 404) unconfirmed.delete(sent);
    throw error;
  } finally {
    noteChange();
  }
}

export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) =>
    request<T>("GET", withQuery(path, query), { signal }),
  /** A request with a body that changes nothing, such as a recall or a preview. */
  ask: <T>(path: string, body: unknown, signal?: AbortSignal, method = "POST") =>
    request<T>(method, path, { body, signal }),
  post: <T>(path: string, body?: unknown) => write<T>("POST", path, body),
  put: <T>(path: string, body?: unknown) => write<T>("PUT", path, body),
  patch: <T>(path: string, body?: unknown) => write<T>("PATCH", path, body),
  delete: <T = void>(path: string, query?: Query) => write<T>("DELETE", withQuery(path, query)),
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
