import "./entries.css";
import { useState } from "preact/hooks";
import type { TreeEntry } from "../api/types";
import { hrefWith, setQuery, useRoute } from "../route";
import { counted } from "../ui/counted";

const SHOWN_AT_FIRST = 200;

function Share({ entry: { files, governed } }: { entry: TreeEntry }) {
  return (
    <span class="code-share">
      <span class="code-bar">
        <span style={{ width: `${(100 * governed) / files}%` }} />
      </span>
      {governed.toLocaleString("en")} of {files.toLocaleString("en")}
    </span>
  );
}

function Row({ entry, folder }: { entry: TreeEntry; folder: string }) {
  const { path, leading, guidance, rules } = entry;
  const isFolder = path.endsWith("/");
  return (
    <li class={isFolder ? "folder" : undefined}>
      <a href={hrefWith({ path })} data-item onClick={() => scrollTo(0, 0)}>
        {path.slice(folder.length)}
      </a>
      <span class="code-leading">
        {leading ? <span>{leading.title}</span> : <span class="badge warning">No guidance</span>}
        {guidance > 1 && <span class="badge">+{guidance - 1}</span>}
        {rules > 0 && <span class="badge accent">{counted(rules, "rule")}</span>}
      </span>
      {isFolder && <Share entry={entry} />}
    </li>
  );
}

interface Props {
  entries: TreeEntry[];
  folder: string;
  summary: string;
}

export function Entries({ entries, folder, summary }: Props) {
  const onlyGaps = useRoute().query.has("gaps");
  const [most, setMost] = useState(SHOWN_AT_FIRST);
  const kept = entries.filter((each) => !onlyGaps || each.governed < each.files);
  return (
    <section class="code-section" aria-label="Files">
      <div class="view-header">
        <h2>{summary}</h2>
        <label class="row muted">
          <input
            type="checkbox"
            checked={onlyGaps}
            onChange={() => setQuery({ gaps: onlyGaps ? null : 1 }, { replace: true })}
          />
          Only where there is none
        </label>
      </div>
      <ul class="code-entries">
        {kept.slice(0, most).map((entry) => (
          <Row key={entry.path} entry={entry} folder={folder} />
        ))}
      </ul>
      {kept.length === 0 && <p class="muted">Every file here has guidance.</p>}
      {kept.length > most && (
        <button type="button" class="button" onClick={() => setMost(Infinity)}>
          Show all {kept.length.toLocaleString("en")}
        </button>
      )}
    </section>
  );
}
