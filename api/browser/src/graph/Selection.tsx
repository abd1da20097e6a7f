import type { ComponentChildren } from "preact";
import type { Node, Relation } from "../api/types";
import { StatusBadge } from "../ui/StatusBadge";
import { lookOf, verbOf } from "./looks";
import { standingOf } from "./model";
import { select } from "./state";

interface Props {
  subject: Node | Relation;
  children: ComponentChildren;
}

/** The card beneath the canvas that tells of what was clicked. */
export function Selection({ subject, children }: Props) {
  return (
    <section class="graph-details graph-selection" aria-label="Selection">
      {"source" in subject ? (
        <p>
          <b>{subject.source.title}</b>{" "}
          <span class={`graph-${lookOf(subject).colour}`}>{verbOf(subject)}</span>{" "}
          <b>{subject.target.title}</b>
        </p>
      ) : (
        <p>
          <b>{subject.title}</b> <StatusBadge status={standingOf(subject)} />
        </p>
      )}
      {children}
      <button
        type="button"
        class="graph-control graph-close"
        aria-label="Close"
        onClick={() => select(null)}
      >
        ×
      </button>
    </section>
  );
}
