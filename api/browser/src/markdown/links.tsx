import type { ComponentChildren } from "preact";

const OUTSIDE = /^(https?:\/\/|mailto:)/i;

export const leadsOutside = (address: string) => OUTSIDE.test(address);

export function OutsideLink({ to, children }: { to: string; children: ComponentChildren }) {
  return (
    <a href={to} target="_blank" rel="noopener noreferrer" title={to}>
      {children}
    </a>
  );
}
