import type { MemoryDetail, Relation, RelationType } from "../api/types";
import { isWeak } from "../relations";
import { StatusBadge } from "../ui/StatusBadge";
import { MemoryLink } from "./MemoryLink";

/** How each type reads from its source, and from its target. */
const WORDS: Record<RelationType, [string, string]> = {
  SUPERSEDES: ["Supersedes", "Superseded by"],
  DEPENDS_ON: ["Depends on", "Needed by"],
  CONTRADICTS: ["Contradicts", "Contradicts"],
  INFLUENCES: ["Influences", "Influenced by"],
  RELATED_TO: ["Related to", "Related to"],
};

const rank = ({ type }: Relation) => Object.keys(WORDS).indexOf(type);

function List({ relations, id }: { relations: Relation[]; id: string }) {
  return (
    <ul class="memory-rows">
      {relations
        .toSorted((a, b) => rank(a) - rank(b))
        .map((relation) => {
          const outward = relation.source.id === id;
          const other = outward ? relation.target : relation.source;
          return (
            <li key={relation.id}>
              <span class="muted">
                {WORDS[relation.type][outward ? 0 : 1]}
                {relation.partial && " (in part)"}
              </span>
              <div>
                <MemoryLink to={other} />{" "}
                {other.status !== "current" && <StatusBadge status={other.status} />}
                {!isWeak(relation) && <p class="muted">{relation.evidence}</p>}
              </div>
            </li>
          );
        })}
    </ul>
  );
}

export function Relations({ memory: { id, relations } }: { memory: MemoryDetail }) {
  const weak = relations.filter(isWeak);
  if (relations.length === 0) return null;
  return (
    <section aria-labelledby="relations">
      <h2 id="relations">Relations</h2>
      <List id={id} relations={relations.filter((each) => !isWeak(each))} />
      {weak.length > 0 && (
        <details>
          <summary>{weak.length} close in meaning</summary>
          <List id={id} relations={weak} />
        </details>
      )}
    </section>
  );
}
