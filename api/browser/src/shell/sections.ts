// The views of one namespace, in the order of the navigation.

import type { FunctionComponent } from "preact";
import { JobsView } from "../admin/JobsView";
import { MembersView } from "../admin/MembersView";
import type { Namespace, User } from "../api/types";
import { InboxView } from "../inbox/InboxView";
import { LogView } from "../log/LogView";
import { canAdminister } from "../session";
import { GraphView } from "./GraphView";

export interface Section {
  path: string;
  label: string;
  View: FunctionComponent<{ namespace: Namespace }>;
  admits(namespace: Namespace, user: User): boolean;
}

const hasRole = (namespace: Namespace) => namespace.role !== null;

export const SECTIONS: Section[] = [
  { path: "/decisions", label: "Decisions", View: LogView, admits: hasRole },
  { path: "/graph", label: "Graph", View: GraphView, admits: hasRole },
  { path: "/inbox", label: "Inbox", View: InboxView, admits: hasRole },
  { path: "/jobs", label: "Jobs", View: JobsView, admits: hasRole },
  { path: "/members", label: "Members", View: MembersView, admits: canAdminister },
];

export const sectionAt = (path: string) => SECTIONS.find((each) => each.path === path);
