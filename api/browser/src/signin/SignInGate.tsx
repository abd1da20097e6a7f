import "./signin.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { api, signedIn } from "../api/client";
import type { SignIn, User } from "../api/types";
import { useAction } from "../api/useAction";
import { useResource } from "../api/useResource";
import { href, navigate, useRoute } from "../route";
import { Brand } from "../ui/Brand";
import { Dialog } from "../ui/Dialog";
import { Loading } from "../ui/Problem";
import { announce } from "../ui/Toast";
import { useTitle } from "../ui/useTitle";
import { SignInForm } from "./SignInForm";
import { resume, signIn } from "./signing";

const LINK = /^\/sign-in\/(.+)/;

/** Signs in by the cookie, or by a one-time link whenever the address turns into one. */
function useArrival() {
  const { path, query } = useRoute();
  const code = path.match(LINK)?.[1];
  const [state, setState] = useState<{ waiting?: boolean; failure?: Error }>({ waiting: true });

  async function arrive() {
    setState({ waiting: true });
    let failure: Error | undefined;
    const note = (error: Error) => {
      failure ??= error;
    };
    if (code) {
      navigate(href(query.get("next") ?? "/"), { replace: true });
      await signIn({ code }).catch(note);
    }
    if (failure || !signedIn.get()) await resume().catch(note);
    const user = signedIn.get()?.user;
    if (user && failure && !signedIn.get()?.lapsed)
      announce(`That link did not work. You are still signed in as ${user.name}.`);
    setState(user ? {} : { failure });
  }

  useLayoutEffect(() => void (code || arrive()), []);
  useLayoutEffect(() => void (code && arrive()), [code]);
  return state;
}

function SignInPage({ failure }: { failure?: Error }) {
  useTitle("Sign in");
  return (
    <main class="sign-in stack">
      <Brand />
      <div>
        <h1>Sign in</h1>
        <p class="muted">See what your team decided, why, and what rests on it.</p>
      </div>
      <SignInForm failure={failure} />
    </main>
  );
}

function Lapsed() {
  const { run, error } = useAction();
  // `teamlore browse` signs in another tab, whose cookie serves this one too.
  useLayoutEffect(() => {
    const check = () => run(resume);
    addEventListener("focus", check);
    return () => removeEventListener("focus", check);
  }, []);
  return (
    <Dialog title="Your sign-in has ended" locked>
      <div class="stack">
        <p class="muted">Sign in again to go on where you were. What you typed is kept.</p>
        <SignInForm failure={error} />
        <button type="button" class="button quiet" onClick={() => signedIn.set(null)}>
          Discard it and leave
        </button>
      </div>
    </Dialog>
  );
}

interface Props {
  children(user: User): ComponentChildren;
}

/** The user may since have been appointed or dismissed, or replaced by a sign-in in another tab. */
function SignedIn({ user, children }: Props & { user: User }) {
  const { data } = useResource((signal) => api.get<SignIn>("v1/sign-in", {}, signal), []);
  useLayoutEffect(() => {
    if (data && data.user.id !== user.id) signedIn.set(data);
  }, [data]);
  return <>{children(data?.user.id === user.id ? data.user : user)}</>;
}

/** The address is left alone, so that signing in leads to the view that was asked for. */
export function SignInGate({ children }: Props) {
  const { waiting, failure } = useArrival();
  const current = signedIn.use();
  if (waiting) return <Loading />;
  if (!current) return <SignInPage failure={failure} />;
  return (
    <>
      <SignedIn user={current.user}>{children}</SignedIn>
      {current.lapsed && <Lapsed />}
    </>
  );
}
