import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Relation } from "../api/types";
import { useAction } from "../api/useAction";
import { provenanceOf } from "../relations";
import { firstClick } from "../ui/firstClick";
import { Problem } from "../ui/Problem";

interface Props {
  edge: Relation;
  canWrite: boolean;
}

export function EdgeDetails({ edge, canWrite }: Props) {
  const facts = [provenanceOf(edge), edge.confirmed_by && `confirmed by ${edge.confirmed_by}`];
  return (
    <>
      {edge.evidence && <blockquote>{edge.evidence}</blockquote>}
      <p class="graph-muted">{facts.filter(Boolean).join(" · ")}</p>
      {canWrite && <Tending key={edge.id} edge={edge} />}
    </>
  );
}

function Tending({ edge }: { edge: Relation }) {
  const [isAsking, setAsking] = useState(false);
  const { error, run } = useAction();
  const { id, type, source, target, partial } = edge;
  const confirm = () =>
    run(() => api.post("v1/relations", { type, source: source.id, target: target.id, partial }));
  const remove = () => run(() => api.delete(`v1/relations/${encodeURIComponent(id)}`));
  return (
    <>
      <div class="graph-actions">
        {!edge.confirmed_by && !isAsking && (
          <button type="button" class="button small" onClick={firstClick(confirm)}>
            Confirm
          </button>
        )}
        <button type="button" class="button small" onClick={firstClick(() => setAsking(!isAsking))}>
          {isAsking ? "Keep it" : "Remove"}
        </button>
        {isAsking && (
          <button type="button" class="button small danger" onClick={firstClick(remove)}>
            Remove for good
          </button>
        )}
      </div>
      {isAsking && <p class="graph-muted">No later import brings it back.</p>}
      <Problem error={error} />
    </>
  );
}
