const TOKENS = [
  "bg",
  "surface",
  "border",
  "text",
  "muted",
  "accent",
  "danger",
  "warning",
  "success",
] as const;

/** The page's colours and font as plain values, since a canvas knows no CSS variables. */
export type Palette = Record<(typeof TOKENS)[number] | "font", string>;

export function paletteOf(element: HTMLElement): Palette {
  // Set as a colour and read back, a token comes out as rgb() however it was written.
  const probe = element.appendChild(document.createElement("span"));
  const colours = TOKENS.map((token) => {
    probe.style.color = `var(--${token})`;
    return [token, getComputedStyle(probe).color];
  });
  probe.remove();
  // Cytoscape refuses some font lists with quotes in them.
  const font = getComputedStyle(element).fontFamily.replaceAll('"', "");
  return { ...Object.fromEntries(colours), font };
}
