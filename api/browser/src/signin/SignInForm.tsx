import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../api/useAction";
import { Problem } from "../ui/Problem";
import { signIn } from "./signing";

/** `failure` is why an earlier way of signing in did not work. */
export function SignInForm({ failure }: { failure?: Error }) {
  const { run, busy, error } = useAction();
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        run(() => signIn({ token: input.current?.value.trim() ?? "" }));
      }}
    >
      <label class="field">
        <span>Token</span>
        <input ref={input} type="password" placeholder="tlore_…" autocomplete="off" required />
      </label>
      <Problem error={error ?? failure} />
      <button type="submit" class="button primary" aria-disabled={busy}>
        Sign in
      </button>
      <p class="muted">
        Or run <code>teamlore browse</code>, which opens a link that signs you in.
      </p>
    </form>
  );
}
