import "./memory.css";
import { ApiError, api } from "../api/client";
import type { MemoryDetail, Rendition } from "../api/types";
import { useResource } from "../api/useResource";
import { GraphPanel } from "../graph/GraphPanel";
import { relatedHref } from "../markdown/links";
import { Markdown } from "../markdown/Markdown";
import { canTend, labelOf } from "../memories";
import { href } from "../route";
import { useNamespace, useSession } from "../session";
import { useVisit } from "../shell/place";
import { Actions } from "../tending/Actions";
import { MarkButtons } from "../tending/MarkButtons";
import { Day } from "../ui/dates";
import { Empty } from "../ui/Empty";
import { Problem } from "../ui/Problem";
import { StatusBadge } from "../ui/StatusBadge";
import { useTitle } from "../ui/useTitle";
import { Banners } from "./Banners";
import { Facts } from "./Facts";
import { Past } from "./Past";
import { Relations } from "./Relations";

async function load(id: string, signal: AbortSignal) {
  const [memory, { markdown }] = await Promise.all([
    api.get<MemoryDetail>(`v1/memories/${id}`, {}, signal),
    api.get<Rendition>(`v1/memories/${id}/markdown`, {}, signal),
  ]);
  return { memory, markdown };
}

function Heading({ memory }: { memory: MemoryDetail }) {
  return (
    <div class="memory-heading">
      <h1>{labelOf(memory)}</h1>
      <p class="row muted">
        <StatusBadge status={memory.status} />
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
  const { data, error, reload } = useResource((signal) => load(id, signal), [id]);
  const namespace = useNamespace(data?.memory.namespace);
  useVisit(namespace);
  useTitle(data ? labelOf(data.memory) : "Memory", namespace?.name);

  if (error instanceof ApiError && error.status === 404) return <Missing />;
  if (!data) return <Problem error={error} onRetry={reload} />;
  const { memory, markdown } = data;
  const tends = namespace !== undefined && canTend(memory, namespaces);
  return (
    <article class="stack">
      <header class="view-header">
        <Heading memory={memory} />
        {tends && <Actions memory={memory} namespace={namespace} />}
        <MarkButtons memory={memory} />
      </header>
      <Problem error={error} onRetry={reload} />
      <Banners memory={memory} canTend={tends} />
      <div class="memory-columns">
        <Markdown text={markdown} resolve={(address) => relatedHref(memory, address)} />
        <div class="memory-graph">
          <GraphPanel namespace={memory.namespace} focus={id} />
        </div>
        <div class="memory-record">
          <Relations memory={memory} />
          <Past id={id} />
          <Facts memory={memory} />
        </div>
      </div>
    </article>
  );
}
