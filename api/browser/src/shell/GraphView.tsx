import type { Namespace } from "../api/types";
import { GraphPanel } from "../graph/GraphPanel";

export function GraphView({ namespace }: { namespace: Namespace }) {
  return (
    <div class="stack">
      <header>
        <h1>Graph</h1>
        <p class="muted">The latest decisions that have relations, with their neighbours.</p>
      </header>
      <GraphPanel namespace={namespace.name} />
    </div>
  );
}
