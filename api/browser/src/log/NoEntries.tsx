import type { Namespace } from "../api/types";
import { importCommand, shellWord } from "../commands";
import { hrefWith } from "../route";
import { canWrite, GLOBAL, useSession } from "../session";
import { Command, Empty } from "../ui/Empty";
import type { Selection } from "./entries";

function NoNamespace() {
  const { user } = useSession();
  return user.admin ? (
    <Empty title="No project has a namespace yet">
      <p>A namespace holds one project's memory. Run this in the project's repository:</p>
      <Command>teamlore init</Command>
    </Empty>
  ) : (
    <Empty title="You are in no project's namespace yet">
      <p>Ask an administrator to let you in:</p>
      <Command>{`teamlore namespace grant ${shellWord(user.name)} reader`}</Command>
    </Empty>
  );
}

export function NoEntries({
  namespace,
  selection,
}: {
  namespace: Namespace;
  selection: Selection;
}) {
  const { namespaces } = useSession();
  const { search, filters, cursor, everything } = selection;
  const widen = !everything && (
    <a href={hrefWith({ show: "all", cursor: null })}>Look in all memories</a>
  );
  if (search || cursor || Object.keys(filters).length > 0) {
    return (
      <Empty title={everything ? "No memory matches" : "No decision matches"}>
        <p>Try other words, or fewer filters.</p>
        {widen}
      </Empty>
    );
  }
  if (namespaces.every((each) => each.name === GLOBAL)) return <NoNamespace />;
  return (
    <Empty title={everything ? "No memories yet" : "No decisions yet"}>
      <p>
        {canWrite(namespace) ? "Import" : "A writer can import"} the decision records that the
        project already has, from their folder:
      </p>
      <Command>{importCommand(namespace.name)}</Command>
      {widen}
    </Empty>
  );
}
