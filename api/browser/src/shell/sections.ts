// The views of one namespace, in the order of the navigation.

import type { FunctionComponent } from "preact";
import { JobsView } from "../admin/JobsView";
import { MembersView } from "../admin/MembersView";
import type { Namespace, User } from "../api/types";
import { CodeView } from "../code/CodeView";
import { InboxView } from "../inbox/InboxView";
import { LogView } from "../log/LogView";
import { OverviewView } from "../overview/OverviewView";
import { canAdminister } from "../session";
import { TopicsView } from "../topics/TopicsView";
import { GraphView } from "./GraphView";

export interface Section {
  path: string;
  label: string;
  View: FunctionComponent<{ namespace: Namespace }>;
  admits(namespace: Namespace, user: User): boolean;
}

const hasRole = (namespace: Namespace) => namespace.role !== null;

export const SECTIONS: Section[] = [
  { path: "/overview", label: "Overview", View: OverviewView, admits: hasRole },
  { path: "/decisions", label: "Decisions", View: LogView, admits: hasRole },
  { path: "/code", label: "Code", View: CodeView, admits: hasRole },
  { path: "/topics", label: "Topics", View: TopicsView, admits: hasRole },
  { path: "/graph", label: "Graph", View: GraphView, admits: hasRole },
  { path: "/inbox", label: "Inbox", View: InboxView, admits: hasRole },
  { path: "/jobs", label: "Jobs", View: JobsView, admits: hasRole },
  { path: "/members", label: "Members", View: MembersView, admits: canAdminister },
];

export const sectionAt = (path: string) => SECTIONS.find((each) => each.path === path);
