import { prefer, preferred } from "./preferences";
import { createStore } from "./store";

export type Theme = "light" | "dark";
export const THEME_CHOICES = ["light", "dark", "system"] as const;
export type ThemeChoice = (typeof THEME_CHOICES)[number];

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const choice = createStore(THEME_CHOICES.find((each) => each === preferred("theme")) ?? "system");
const theme = createStore<Theme>("light");

function apply() {
  const chosen = choice.get();
  const shown = chosen === "system" ? (systemIsDark.matches ? "dark" : "light") : chosen;
  document.documentElement.dataset.theme = shown;
  theme.set(shown);
}

systemIsDark.addEventListener("change", apply);
apply();

export const useTheme = theme.use;
export const useThemeChoice = choice.use;

export function chooseTheme(chosen: ThemeChoice): void {
  prefer("theme", chosen);
  choice.set(chosen);
  apply();
}
