import { api } from "../api/client";
import type { Coverage } from "../api/types";
import { useResource } from "../api/useResource";
import { shellWord } from "../commands";
import { navigate, useRoute } from "../route";
import { counted } from "../ui/counted";
import { Command, Empty } from "../ui/Empty";
import { Loading, Problem } from "../ui/Problem";
import { Entries } from "./Entries";
import { FileFacts } from "./FileFacts";
import { Governing } from "./Governing";
import { Breadcrumbs, codeHref } from "./Path";

const mapCommand = (namespace: string) =>
  `teamlore import code --namespace ${shellWord(namespace)}`;

function GoTo({ namespace }: { namespace: string }) {
  function go(event: Event & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    navigate(codeHref(namespace, String(new FormData(event.currentTarget).get("path")).trim()));
  }
  return (
    <form class="code-go" onSubmit={go}>
      <input
        id="search"
        name="path"
        type="search"
        aria-label="Go to a file or folder"
        placeholder="Go to a file or folder"
        autocomplete="off"
      />
    </form>
  );
}

function Place({ namespace, coverage }: { namespace: string; coverage: Coverage }) {
  const { path, files, governed, entries, has_code_map } = coverage;
  if (!path && files === 0) {
    return (
      <div class="code-columns">
        <Empty title="No code has been mapped yet">
          <p>Run this in the repository. The map holds names and summaries, never the source.</p>
          <Command>{mapCommand(namespace)}</Command>
        </Empty>
        {coverage.rules.length > 0 && <Governing namespace={namespace} coverage={coverage} />}
      </div>
    );
  }
  if (entries.length === 0) {
    return (
      <div class="code-columns">
        <div class="stack">
          {files === 0 && (
            <p class="notice">This path is not in the code map. Here is what would apply to it.</p>
          )}
          <Governing namespace={namespace} coverage={coverage} />
        </div>
        <FileFacts namespace={namespace} path={path} />
      </div>
    );
  }
  return (
    <div class="code-columns">
      <div class="stack">
        {!has_code_map && (
          <div class="notice">
            <p>There is no code map, so only the files that guidance applies to are listed.</p>
            <Command>{mapCommand(namespace)}</Command>
          </div>
        )}
        <Entries
          entries={entries}
          folder={path}
          summary={`Guidance governs ${governed.toLocaleString("en")} of ${counted(files, "file")}`}
        />
      </div>
      <Governing namespace={namespace} coverage={coverage} />
    </div>
  );
}

export function Tree({ namespace }: { namespace: string }) {
  const path = useRoute().query.get("path") ?? "";
  const { data, error, loading, reload } = useResource(
    (signal) => api.get<Coverage>("v1/coverage", { namespace, path }, signal),
    [namespace, path],
  );
  return (
    <>
      <div class="view-header">
        <Breadcrumbs namespace={namespace} path={error ? path : (data?.path ?? path)} />
        <GoTo key={data?.path} namespace={namespace} />
      </div>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Loading />}
      <div aria-busy={loading}>
        {data && !error && <Place key={data.path} namespace={namespace} coverage={data} />}
      </div>
    </>
  );
}
