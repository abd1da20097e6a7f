import { useLayoutEffect } from "preact/hooks";
import { href, navigate } from "../route";
import { Dialog } from "../ui/Dialog";

const SEARCH = "#search";
const ITEMS = "main :is([data-item], li[tabindex])";
const SHORTCUTS = [
  [["/"], "Search"],
  [["j", "↓"], "Next in a list"],
  [["k", "↑"], "Previous in a list"],
  [["Enter"], "Open"],
  [["a", "r", "e"], "In the inbox: accept, reject, reword"],
  [["1", "2", "b"], "Of a contradiction: the first holds, the second, both"],
  [["u"], "In the inbox: undo"],
  [["Esc"], "Close an untouched dialog, or clear the search"],
  [["?"], "Show these shortcuts"],
] as const;

const searchBox = () => document.querySelector<HTMLInputElement>(SEARCH);

function search() {
  if (searchBox()) return searchBox()?.select();
  navigate(href("/decisions"));
  // The log is drawn in a microtask, and so before this timer.
  setTimeout(() => searchBox()?.focus());
}

function step(by: number) {
  const items = [...document.querySelectorAll<HTMLElement>(ITEMS)];
  const at = items.findIndex((item) => item.contains(document.activeElement));
  const next = items[Math.max(at + by, 0)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** The control that a key presses: one of the item that has the focus, or one of no item. */
function controlFor(key: string, target: Element) {
  const item = target.closest(ITEMS);
  if (key === "Enter") return item === target && item.querySelector<HTMLElement>("[data-opens]");
  return [...document.querySelectorAll<HTMLElement>("main [aria-keyshortcuts]")].find(
    (each) =>
      each.getAttribute("aria-keyshortcuts") === key && [item, null].includes(each.closest(ITEMS)),
  );
}

function actionFor({ key, repeat }: KeyboardEvent, target: Element, help: () => void) {
  if (target.closest("dialog")) return;
  if (key === "ArrowDown" && target.matches(`${SEARCH}, ${ITEMS}`)) return () => step(1);
  if (key === "ArrowUp" && target.matches(ITEMS)) return () => step(-1);
  if (target.matches("input:not([type=radio], [type=checkbox]), textarea, select")) return;
  const control = controlFor(key, target);
  // A key that is held down must not settle one item after another.
  if (control) return () => repeat || control.click();
  return { "/": search, "?": help, j: () => step(1), k: () => step(-1) }[key];
}

export function useShortcuts(help: () => void): void {
  useLayoutEffect(() => {
    function listener(event: KeyboardEvent) {
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actionFor(event, event.target as Element, help);
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [help]);
}

export function ShortcutsDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, meaning]) => (
          <div key={meaning}>
            <dt>{meaning}</dt>
            <dd class="row">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <div class="dialog-actions">
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
