import { useLayoutEffect } from "preact/hooks";
import { TokensView } from "../admin/TokensView";
import type { Namespace } from "../api/types";
import { MemoryView } from "../memory/MemoryView";
import { currentRoute, href, navigate, setQuery, useRoute } from "../route";
import { GLOBAL, useSession } from "../session";
import { Empty } from "../ui/Empty";
import { useTitle } from "../ui/useTitle";
import { NotAdmitted, UnknownNamespace } from "./Refusals";
import { type Section, sectionAt } from "./sections";

const MEMORY = /^\/memory\/([\w-]+)\/?$/;

function SectionView({ section, namespace }: { section: Section; namespace?: Namespace }) {
  const { user } = useSession();
  const asked = useRoute().query.get("namespace");
  useTitle(section.label, namespace?.name);
  useLayoutEffect(() => {
    const unnamed = namespace && !currentRoute().query.get("namespace");
    if (unnamed) setQuery({ namespace: namespace.name }, { replace: true });
  }, [asked, namespace, section]);

  if (!namespace) return <UnknownNamespace name={asked ?? GLOBAL} />;
  if (!section.admits(namespace, user)) return <NotAdmitted namespace={namespace} />;
  return <section.View key={namespace.id} namespace={namespace} />;
}

function Tokens() {
  useTitle("Tokens");
  return <TokensView />;
}

function Start() {
  useLayoutEffect(() => navigate(`#/overview?${currentRoute().query}`, { replace: true }), []);
  return null;
}

function NoSuchPage() {
  useTitle("No such page");
  return (
    <Empty title="There is no such page">
      <a href={href("/overview")}>Go to the overview</a>
    </Empty>
  );
}

export function CurrentView({ path, namespace }: { path: string; namespace?: Namespace }) {
  const section = sectionAt(path);
  const memory = path.match(MEMORY)?.[1];
  if (section) return <SectionView section={section} namespace={namespace} />;
  if (memory) return <MemoryView key={memory} id={memory} />;
  if (path === "/tokens") return <Tokens />;
  return path === "/" ? <Start /> : <NoSuchPage />;
}
