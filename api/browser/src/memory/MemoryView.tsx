import "./memory.css";
import { ApiError, api } from "../api/client";
import type { MemoryDetail, Rendition } from "../api/types";
import { useResource } from "../api/useResource";
import { GraphPanel } from "../graph/GraphPanel";
import { useGraphState } from "../graph/state";
import { Markdown } from "../markdown/Markdown";
import { useSection } from "../markdown/sections";
import { canTend, labelOf } from "../memories";
import { href } from "../route";
import { useNamespace, useSession } from "../session";
import { useVisit } from "../shell/place";
import { Actions } from "../tending/Actions";
import { MarkButtons } from "../tending/MarkButtons";
import { Day } from "../ui/dates";
import { Empty } from "../ui/Empty";
import { Loading, Problem } from "../ui/Problem";
import { useTitle } from "../ui/useTitle";
import { Banners } from "./Banners";
import { destinationOf } from "./destinations";
import { Facts } from "./Facts";
import { Evidence, Rules } from "./Grounds";
import { Past } from "./Past";
import { Relations } from "./Relations";
import { Standing } from "./Standing";
import { loadSurroundings, memoryOn, type Then } from "./then";
import { Usage } from "./Usage";

async function load(id: string, isDated: boolean, signal: AbortSignal) {
  const [memory, rendition] = await Promise.all([
    api.get<MemoryDetail>(`v1/memories/${id}`, {}, signal),
    api.get<Rendition>(`v1/memories/${id}/markdown`, {}, signal),
  ]);
  return { memory, rendition, graph: isDated ? await loadSurroundings(memory, signal) : null };
}

function Heading({ memory, then }: { memory: MemoryDetail; then: Then | null }) {
  const shown = then ? then.memory : memory;
  return (
    <div class="memory-heading">
      <h1>{labelOf(memory)}</h1>
      <p class="row muted">
        {shown ? <Standing memory={shown} /> : <span class="badge">Not yet in effect</span>}
        {memory.scope === "personal" && <span class="badge accent">Personal</span>}
        {memory.pinned && <span class="badge accent">Pinned</span>}
        <span>
          <Day at={memory.valid_from} /> · {memory.authors.join(", ")} ·{" "}
          <a href={href("/decisions", { namespace: memory.namespace })}>{memory.namespace}</a>
        </span>
      </p>
      {memory.when && <p class="muted">Applies: {memory.when}</p>}
    </div>
  );
}

function Missing() {
  return (
    <Empty title="There is no such memory">
      <p>It was forgotten, or it is in a namespace that you cannot read.</p>
      <a href={href("/decisions")}>Go to the decisions</a>
    </Empty>
  );
}

export function MemoryView({ id }: { id: string }) {
  const { namespaces } = useSession();
  const { at } = useGraphState();
  const isDated = at !== null;
  const { data, error, reload } = useResource((signal) => load(id, isDated, signal), [id, isDated]);
  useSection(data !== undefined);
  const namespace = useNamespace(data?.memory.namespace);
  useVisit(namespace);
  useTitle(data ? labelOf(data.memory) : "Memory", namespace?.name);

  if (error instanceof ApiError && error.status === 404) return <Missing />;
  if (!data) return error ? <Problem error={error} onRetry={reload} /> : <Loading />;
  const { memory, rendition, graph } = data;
  const then = at && graph ? memoryOn(memory, graph, at) : null;
  const tends = namespace !== undefined && canTend(memory, namespaces);
  return (
    <article class="stack">
      <header class="view-header">
        <Heading memory={memory} then={then} />
        {tends && <Actions memory={memory} namespace={namespace} />}
        <MarkButtons memory={memory} />
      </header>
      <Problem error={error} onRetry={reload} />
      <div class="memory-columns">
        <div class="memory-text stack">
          <Banners memory={memory} then={then} canTend={tends} />
          <Markdown
            text={rendition.markdown}
            resolve={(address) => destinationOf(address, memory, rendition)}
          />
          <Rules memory={memory} />
          <Evidence memory={memory} urls={rendition.urls} />
        </div>
        <div class="memory-graph">
          <GraphPanel namespace={memory.namespace} focus={id} />
        </div>
        <div class="memory-record">
          <Relations memory={memory} />
          <Past id={id} />
          <Usage usage={memory.usage} />
          <Facts memory={memory} urls={rendition.urls} />
        </div>
      </div>
    </article>
  );
}
