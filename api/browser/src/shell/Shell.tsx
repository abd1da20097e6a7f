import "./shell.css";
import { useMemo, useState } from "preact/hooks";
import { getAll } from "../api/client";
import type { Namespace, User } from "../api/types";
import { useResource } from "../api/useResource";
import { useWatch } from "../api/useWatch";
import { useRoute } from "../route";
import { SessionContext, useNamespace, useSession } from "../session";
import { Loading, Problem } from "../ui/Problem";
import { Toast } from "../ui/Toast";
import { useArrival } from "./arrival";
import { CurrentView } from "./CurrentView";
import { useUsualNamespace, useVisit } from "./place";
import { Sidebar } from "./Sidebar";
import { ShortcutsDialog, useShortcuts } from "./shortcuts";

function Frame() {
  const { namespaces } = useSession();
  const { path, query, left } = useRoute();
  const asked = query.get("namespace");
  const usual = useUsualNamespace(namespaces);
  const named = useNamespace(asked);
  const namespace = asked ? named : usual;
  const main = useArrival(path, left);
  const [helping, setHelping] = useState(false);
  useVisit(namespace);
  useWatch(namespace?.name);
  useShortcuts(() => setHelping(true));
  return (
    <div class="shell">
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar namespace={namespace ?? usual} onHelp={() => setHelping(true)} />
      <main ref={main} tabIndex={-1}>
        <CurrentView path={path} namespace={namespace} />
      </main>
      {helping && <ShortcutsDialog onClose={() => setHelping(false)} />}
      <Toast />
    </div>
  );
}

export function Shell({ user }: { user: User }) {
  const { data, error, reload } = useResource(
    (signal) => getAll<Namespace>("v1/namespaces", { limit: 1000 }, signal),
    [],
  );
  const session = useMemo(() => data && { user, namespaces: data, refresh: reload }, [user, data]);
  if (!session) return error ? <Problem error={error} onRetry={reload} /> : <Loading />;
  return (
    <SessionContext.Provider value={session}>
      <Frame />
    </SessionContext.Provider>
  );
}
