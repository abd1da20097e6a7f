import type { Evidence } from "../api/types";
import { CodeSpans } from "../ui/CodeSpans";
import { Day } from "../ui/dates";

const SHORT_COMMIT = 10;
const SHOWN_CHARS = 180;
const SOURCES = {
  commit: "Commit",
  changelog: "Changelog",
  comment: "Comment",
  pull: "Pull request",
  review: "Review",
};

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function Place({ kind, at }: { kind: Evidence["kind"]; at: string }) {
  if (!/^https?:\/\//.test(at)) {
    return <code>{kind === "commit" ? at.slice(0, SHORT_COMMIT) : at}</code>;
  }
  return (
    <a href={at} target="_blank" rel="noreferrer">
      {at}
    </a>
  );
}

function Words({ text }: { text: string }) {
  if (text.length <= SHOWN_CHARS) return <CodeSpans text={text} />;
  return (
    <details>
      <summary>
        <CodeSpans text={text} />
      </summary>
    </details>
  );
}

/** One piece of a candidate's evidence. Words that the `candidate` has too are not repeated. */
export function Quotation({ of, candidate }: { of: Evidence; candidate: string }) {
  const { kind, ref, text, at } = of;
  const isSaid = [candidate, SOURCES[kind] + ref].some((said) =>
    lettersOf(said).includes(lettersOf(text)),
  );
  return (
    <div class="grounds">
      <span>
        {SOURCES[kind]} <Place kind={kind} at={ref} />
        {at && !Number.isNaN(Date.parse(at)) && (
          <>
            {" · "}
            <Day at={at} />
          </>
        )}
      </span>
      {!isSaid && <Words text={text} />}
    </div>
  );
}
