// What this browser remembers. Storage may be switched off, and then nothing is remembered.

type Preference = "theme" | "namespace";

export function preferred(name: Preference): string | null {
  try {
    return localStorage.getItem(`teamlore.${name}`);
  } catch {
    return null;
  }
}

export function prefer(name: Preference, value: string): void {
  try {
    localStorage.setItem(`teamlore.${name}`, value);
  } catch {}
}
