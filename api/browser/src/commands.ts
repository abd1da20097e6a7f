// Commands that someone will paste into a POSIX shell.

export function shellWord(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'"'"'`)}'`;
}

export const importCommand = (namespace: string) =>
  `teamlore import docs docs/adr --namespace ${shellWord(namespace)}`;
