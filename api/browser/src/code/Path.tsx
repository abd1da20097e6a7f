import { href } from "../route";

export const codeHref = (namespace: string, path: string) => href("/code", { namespace, path });

/** Links to some files, with the number of those that there is no room for. */
export function Paths(props: { namespace: string; paths: string[]; most?: number }) {
  const { namespace, paths, most = 8 } = props;
  return (
    <ul class="code-paths">
      {paths.slice(0, most).map((path) => (
        <li key={path}>
          <a href={codeHref(namespace, path)}>
            <code>{path}</code>
          </a>
        </li>
      ))}
      {paths.length > most && <li class="muted">and {paths.length - most} more</li>}
    </ul>
  );
}

export function Breadcrumbs({ namespace, path }: { namespace: string; path: string }) {
  const names = path.match(/[^/]+\/?/g) ?? [];
  const crumbs = ["All files", ...names];
  return (
    <nav class="code-crumbs" aria-label="Path">
      {crumbs.map((name, depth) => {
        const to = names.slice(0, depth).join("");
        return depth === names.length ? (
          <strong key={to} aria-current="page">
            {name}
          </strong>
        ) : (
          <a key={to} href={codeHref(namespace, to)}>
            {name}
          </a>
        );
      })}
    </nav>
  );
}
