// Stored text is untrusted. It becomes elements from a fixed list, and never an HTML string.

import "./markdown.css";
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { leadsOutside, OutsideLink } from "./links";
import { SectionLink, sectionKey, sectionsOf } from "./sections";

const parser = new MarkdownIt({ html: false, linkify: true }).disable("strip_references");
const PLAIN_TAGS = new Set("p blockquote ul li em strong s thead tbody tr".split(" "));

interface Context {
  /** Gives the address that a relative link leads to, if it has one. */
  resolve(address: string): string | undefined;
  sections: Map<Token, string>;
  /** Added to each heading's level, to put the topmost just under the page's own. */
  shift: number;
  /** The text as it was written. */
  lines: string[];
  inLink?: boolean;
}

const attribute = (token: Token, name: string) => String(token.attrGet(name) ?? "");
const levelOf = (heading: Token) => Number(heading.tag.slice(1));

/** What Markdown would hide, though agents read it. */
const aside = (text: string) => text && <span class="muted"> ({text})</span>;

function link(address: string, children: ComponentChild, context: Context) {
  const section = address.startsWith("#") && sectionKey(address);
  if (section && [...context.sections.values()].includes(section)) {
    return <SectionLink to={section}>{children}</SectionLink>;
  }
  const to = leadsOutside(address) ? address : context.resolve(address);
  if (!to) return <span title={address}>{children}</span>;
  return leadsOutside(to) ? (
    <OutsideLink to={to}>{children}</OutsideLink>
  ) : (
    <a href={to}>{children}</a>
  );
}

function leaf(token: Token, context: Context): ComponentChild {
  switch (token.type) {
    case "inline":
      return nodes(token.children ?? [], context);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      // One word after the fence names the language.
      return (
        <>
          {/\s/.test(token.info.trim()) && aside(token.info)}
          <pre>{token.content}</pre>
        </>
      );
    case "reference_definition":
      return <p class="muted">{context.lines.slice(...(token.map ?? [])).join(" ")}</p>;
    case "softbreak":
      return " ";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image": {
      const label = <span class="image">Image: {token.content || attribute(token, "src")}</span>;
      const shown = context.inLink ? label : link(attribute(token, "src"), label, context);
      return [shown, aside(attribute(token, "title"))];
    }
    default:
      return token.content;
  }
}

function container(token: Token, children: ComponentChild[], context: Context): ComponentChild {
  if (token.hidden) return children;
  switch (token.type) {
    case "link_open":
      return [link(attribute(token, "href"), children, context), aside(attribute(token, "title"))];
    case "heading_open":
      return h(
        `h${Math.min(levelOf(token) + context.shift, 6)}`,
        { "data-section": context.sections.get(token), tabIndex: -1 },
        children,
      );
    case "ordered_list_open":
      return <ol start={Number(attribute(token, "start") || 1)}>{children}</ol>;
    case "table_open":
      // Focusable, so that a keyboard can scroll a wide one.
      return h("table", { tabIndex: 0 }, children);
    case "th_open":
    case "td_open":
      return h(
        token.tag,
        { class: attribute(token, "style").replace("text-align:", "align-") },
        children,
      );
    default:
      return PLAIN_TAGS.has(token.tag) ? h(token.tag, null, children) : children;
  }
}

/** Folds the flat list of opening, closing and other tokens into a tree. */
function nodes(tokens: Token[], context: Context): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    const parent = token.nesting < 0 && open.pop();
    if (parent) {
      parent.siblings.push(container(parent.token, children, context));
      children = parent.siblings;
    } else if (token.nesting > 0) {
      open.push({ token, siblings: children });
      children = [];
    } else {
      const inLink = open.some((each) => each.token.type === "link_open");
      children.push(leaf(token, { ...context, inLink }));
    }
  }
  return children;
}

export function Markdown({ text, resolve }: { text: string; resolve: Context["resolve"] }) {
  const tokens = useMemo(() => parser.parse(text, {}), [text]);
  const top = tokens
    .filter((token) => token.type === "heading_open")
    .reduce((least, heading) => Math.min(least, levelOf(heading)), 6);
  const lines = text.split(/\r\n?|\n/);
  return (
    <div class="markdown">
      {nodes(tokens, { resolve, sections: sectionsOf(tokens), shift: 2 - top, lines })}
    </div>
  );
}
