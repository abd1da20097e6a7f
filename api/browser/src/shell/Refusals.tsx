// What stands in for a view that cannot be shown, with the way forward.

import type { Namespace } from "../api/types";
import { href } from "../route";
import { Empty } from "../ui/Empty";

export function UnknownNamespace({ name }: { name: string }) {
  return (
    <Empty title={`You have no namespace named ${name}`}>
      <p>It does not exist, or you have no role in it. One of its administrators can let you in.</p>
    </Empty>
  );
}

export function NotAdmitted({ namespace }: { namespace: Namespace }) {
  return namespace.role ? (
    <Empty title={`This page is for the administrators of ${namespace.name}`} />
  ) : (
    <Empty title={`You have no role in ${namespace.name}`}>
      <p>
        Running the server does not open its memories. Give yourself a role under{" "}
        <a href={href("/members", { namespace: namespace.name })}>Members</a>.
      </p>
    </Empty>
  );
}
