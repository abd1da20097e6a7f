import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Namespace } from "../api/types";
import { useAction } from "../api/useAction";
import { formatCount, totalOf, useInboxCounts } from "../inbox/counts";
import { href, navigate, useRoute } from "../route";
import { useSession } from "../session";
import { signOut } from "../signin/signing";
import { chooseTheme, useThemeChoice } from "../theme";
import { Brand } from "../ui/Brand";
import { CopyButton } from "../ui/CopyButton";
import { Problem } from "../ui/Problem";
import { Segmented } from "../ui/Segmented";
import { SECTIONS, sectionAt } from "./sections";

const THEMES = { light: "Light", dark: "Dark", system: "System" };

function Switcher({ namespace }: { namespace: Namespace }) {
  const { namespaces, user } = useSession();
  const section = sectionAt(useRoute().path);
  function open(name: string) {
    const chosen = namespaces.find((each) => each.name === name);
    const path = chosen && section?.admits(chosen, user) ? section.path : "/overview";
    navigate(href(path, { namespace: name }));
  }
  return (
    <select
      aria-label="Namespace"
      title={namespace.name}
      value={namespace.name}
      onChange={(event) => open(event.currentTarget.value)}
    >
      {namespaces.map(({ id, name }) => (
        <option key={id} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function InboxCount({ namespace }: { namespace: Namespace }) {
  const { data, error } = useInboxCounts(namespace);
  const count = data && !error && totalOf(data);
  return count ? <span class="badge warning">{formatCount(count)}</span> : null;
}

function Link(props: { path: string; namespace?: string; children: ComponentChildren }) {
  const { path, namespace, children } = props;
  const here = useRoute().path === path;
  return (
    <a href={href(path, { namespace })} aria-current={here ? "page" : undefined}>
      {children}
    </a>
  );
}

function Account({ namespace }: { namespace?: Namespace }) {
  const { user } = useSession();
  const { run, error } = useAction();
  return (
    <div class="account">
      <p>
        <strong title={user.name}>{user.name}</strong>
        <span class="muted">{namespace?.role}</span>
      </p>
      <button type="button" class="button small quiet" onClick={() => run(signOut)}>
        Sign out
      </button>
      <Problem error={error} />
    </div>
  );
}

export function Sidebar({ namespace, onHelp }: { namespace?: Namespace; onHelp(): void }) {
  const { user } = useSession();
  const theme = useThemeChoice();
  // On a phone, the foot is behind a button.
  const [isOpen, setOpen] = useState(false);
  return (
    <header class="sidebar">
      <Brand />
      {namespace && <Switcher namespace={namespace} />}
      <nav aria-label="Main">
        {namespace &&
          SECTIONS.filter((each) => each.admits(namespace, user)).map(({ path, label }) => (
            <Link key={path} path={path} namespace={namespace.name}>
              {label}
              {path === "/inbox" && <InboxCount key={namespace.id} namespace={namespace} />}
            </Link>
          ))}
        <Link path="/tokens">Tokens</Link>
      </nav>
      <button
        type="button"
        class="button sidebar-more"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        More
      </button>
      <div class="sidebar-foot">
        <div class="sidebar-tools">
          <CopyButton text={() => location.href} label="Copy link" />
          <button type="button" class="button small" onClick={onHelp}>
            Shortcuts
          </button>
        </div>
        <Segmented label="Theme" options={THEMES} value={theme} onChange={chooseTheme} />
        <Account namespace={namespace} />
      </div>
    </header>
  );
}
