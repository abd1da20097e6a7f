import type { Namespace } from "../api/types";
import { importCommand } from "../commands";
import { NoProject } from "../overview/FirstSteps";
import { hrefWith } from "../route";
import { canWrite, GLOBAL, useSession } from "../session";
import { Command, Empty } from "../ui/Empty";
import type { Selection } from "./entries";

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
  if (namespaces.every((each) => each.name === GLOBAL)) return <NoProject />;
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
