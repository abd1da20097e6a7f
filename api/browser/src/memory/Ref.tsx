import type { Rendition } from "../api/types";
import { leadsOutside, OutsideLink } from "../markdown/links";
import { lookUp } from "./destinations";

const COMMIT = /^([0-9a-f]{10})[0-9a-f]{30,54}$/;

/** A file, a commit or an address, as a link if its page is known. */
export function Ref({ name, urls }: { name: string; urls: Rendition["urls"] }) {
  const url = lookUp(urls, name) ?? name;
  const shown = <code>{name.replace(COMMIT, "$1")}</code>;
  return leadsOutside(url) ? <OutsideLink to={url}>{shown}</OutsideLink> : shown;
}
