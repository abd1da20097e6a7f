import type { MemoryRef } from "../api/types";
import { memoryHref } from "../route";
import { CodeSpans } from "../ui/CodeSpans";

export function MemoryLink({ to }: { to: Pick<MemoryRef, "id" | "title"> }) {
  return (
    <a href={memoryHref(to.id)}>
      <CodeSpans text={to.title} />
    </a>
  );
}

export function MemoryLinks({ to }: { to: MemoryRef[] }) {
  return (
    <>{to.map((each, index) => [index > 0 && ", ", <MemoryLink key={each.id} to={each} />])}</>
  );
}
