import { type Look, looksIn, SAMPLE, sampleOf } from "./looks";
import type { Scene } from "./scene";

const MARKED = ["superseded", "proposed", "rejected"] as const;

export function Sample({ look }: { look: Look }) {
  const { line, ends } = sampleOf(look);
  return (
    <svg class={`graph-sample graph-${look.colour}`} {...SAMPLE} aria-hidden="true">
      <path
        d={line}
        stroke="currentColor"
        stroke-width={look.width}
        stroke-dasharray={look.dash.join(" ")}
      />
      <path d={ends} fill="currentColor" />
    </svg>
  );
}

/** Explains only what this graph holds. */
export function Legend({ scene: { whole: graph, affected } }: { scene: Scene }) {
  const statuses = MARKED.filter((status) => graph.nodes.some((node) => node.status === status));
  return (
    <ul class="graph-legend" aria-label="Legend">
      {looksIn(graph.edges).map((look) => (
        <li key={look.name}>
          <Sample look={look} />
          {look.name}
        </li>
      ))}
      {statuses.map((status) => (
        <li key={status}>
          <span class="graph-swatch" data-status={status} />
          {status}
        </li>
      ))}
      {affected.size > 0 && (
        <li>
          <span class="graph-swatch affected" />
          affected
        </li>
      )}
      {graph.nodes.some((node) => node.unseen) && (
        <li>
          <b class="graph-accent">+n</b> neighbours not shown
        </li>
      )}
    </ul>
  );
}
