import type { ComponentChildren } from "preact";
import { formatDay } from "../ui/dates";
import { StatusBadge } from "../ui/StatusBadge";
import { Sample } from "./Legend";
import { lookOf, verbOf } from "./looks";
import { groupBy, standingOf } from "./model";
import type { Scene } from "./scene";
import { select } from "./state";

interface Props {
  scene: Scene;
  /** The details of what is selected, which open beneath its row. */
  details: ComponentChildren;
}

/** The graph as text: the focus, then the other memories from the newest, each with its relations. */
export function GraphList({ scene: { shown, focus, selected, affected }, details }: Props) {
  const outgoing = groupBy(shown.edges, (edge) => edge.source.id);
  const nodes = shown.nodes.toSorted(
    (a, b) =>
      Number(b.id === focus) - Number(a.id === focus) || b.valid_from.localeCompare(a.valid_from),
  );
  const row = (id: string, content: ComponentChildren) => (
    <>
      <button
        type="button"
        class="graph-row"
        aria-expanded={id === selected}
        onClick={() => select(id === selected ? null : id)}
      >
        {content}
      </button>
      {id === selected && <div class="graph-details">{details}</div>}
    </>
  );
  return (
    <ul class="graph-list" aria-label="Memories and their relations">
      {nodes.map((node) => (
        <li key={node.id} data-status={node.status} aria-current={node.id === focus}>
          {row(
            node.id,
            <>
              <b>{node.title}</b>
              {standingOf(node) !== "current" && <StatusBadge status={standingOf(node)} />}
              {affected.has(node.id) && <span class="badge accent">affected</span>}
              <span class="graph-date">{formatDay(node.valid_from)}</span>
            </>,
          )}
          {outgoing.has(node.id) && (
            <ul>
              {outgoing.get(node.id)?.map((edge) => (
                <li key={edge.id}>
                  {row(
                    edge.id,
                    <>
                      <Sample look={lookOf(edge)} />
                      <span>
                        <span class="graph-muted">{verbOf(edge)}</span> {edge.target.title}
                      </span>
                    </>,
                  )}
                </li>
              ))}
            </ul>
          )}
        </li>
      ))}
    </ul>
  );
}
