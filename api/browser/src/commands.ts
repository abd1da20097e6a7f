// Commands that someone will paste into a POSIX shell.

export function shellWord(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'"'"'`)}'`;
}

/** `words` must be fit for a shell as they are. */
export const commandIn = (namespace: string, words: string) =>
  `teamlore ${words} --namespace ${shellWord(namespace)}`;

export const importCommand = (namespace: string) => commandIn(namespace, "import docs docs/adr");
