import type { CheckRule } from "../api/types";

const DEMANDS: Record<CheckRule["kind"], string> = {
  forbid_pattern: "No new line may match",
  forbid_import: "Nothing may import",
  forbid_dependency: "Nothing may depend on",
  require_pattern: "Each file must match",
  require_import: "Each file must import",
  require_dependency: "Each manifest must list",
  require_change: "A change must also touch",
};

/** A rule in words. */
export function Rule({ rule }: { rule: CheckRule }) {
  // Unlike other replies, a rule leaves out its empty lists.
  const { kind, value, paths = [], except_paths = [] } = rule;
  const listed = (lead: string, all: string[]) =>
    all.map((path, index) => [index ? ", " : lead, <code key={path}>{path}</code>]);
  return (
    <>
      {DEMANDS[kind]} <code>{value}</code>
      {listed(" in ", paths)}
      {listed(", except ", except_paths)}
    </>
  );
}
