import type { ComponentChildren } from "preact";
import { CopyButton } from "./CopyButton";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Command({ children }: { children: string }) {
  return (
    <div class="command">
      <code>{children}</code>
      <CopyButton text={() => children} />
    </div>
  );
}
