type Value = string | number | boolean;

/** Arrays repeat their key. Empty and missing values are left out. */
export type Query = Record<string, Value | Value[] | null | undefined>;

export function withQuery(path: string, changes: Query = {}, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    query.delete(key);
    for (const each of [value ?? []].flat()) {
      if (each !== "") query.append(key, String(each));
    }
  }
  // Namespaces are full of slashes, which a query may hold as they are.
  const text = query.toString().replaceAll("%2F", "/");
  return text ? `${path}?${text}` : path;
}
