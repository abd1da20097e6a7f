// The wire types of the HTTP API, as in teamlore_core.models. Times are ISO 8601.

export type Role = "reader" | "writer" | "admin";
export type DefaultRole = "reader" | "writer";
export type Scope = "shared" | "coding" | "personal";
export type Lifetime = "persistent" | "task" | "session";
export type Kind = "notes" | "conversation" | "documents" | "commits" | "code";
export type Status = "current" | "proposed" | "rejected" | "superseded";
export type RelationType =
  "RELATED_TO" | "DEPENDS_ON" | "INFLUENCES" | "SUPERSEDES" | "CONTRADICTS";
export type Origin = "stated" | "rule" | "model" | "llm";
export type JobState = "pending" | "running" | "completed" | "failed" | "cancelled";

export interface Page<T> {
  items: T[];
  next: string | null;
}

export interface User {
  id: string;
  name: string;
  bot: boolean;
  admin: boolean;
  disabled: boolean;
}

export interface Token {
  id: string;
  user: string;
  label: string | null;
  created_by: string;
  created_at: string;
  expires_at: string;
}

export interface IssuedToken extends Token {
  token: string;
  url: string;
}

export interface SignIn {
  user: User;
  csrf: string;
}

export interface SignInLink {
  url: string;
  expires_at: string;
}

export interface Namespace {
  id: string;
  name: string;
  former_names: string[];
  default_role: DefaultRole | null;
  role: Role | null;
}

export interface Membership {
  namespace: string;
  user: string;
  role: Role;
}

export interface MemoryRef {
  id: string;
  ref: string | null;
  title: string;
  status: Status;
}

export interface Relation {
  id: string;
  type: RelationType;
  source: MemoryRef;
  target: MemoryRef;
  confidence: number;
  origin: Origin;
  evidence: string;
  partial: boolean;
  confirmed_by: string | null;
}

export interface Memory {
  id: string;
  namespace: string;
  kind: Kind;
  content: string;
  title: string | null;
  tags: string[];
  recognised_as: "decision" | "fix" | "constraint" | "dead_end" | null;
  captured: "trace" | "discovery" | "environment" | "dead_end" | "decision" | null;
  in_review: boolean;
  scope: Scope;
  lifetime: Lifetime;
  task: string | null;
  session: string | null;
  status: Status;
  confidence: number;
  author: string;
  saved_by: string;
  files: string[];
  stale: string | null;
  rejected_options: string[];
  source: string | null;
  ref: string | null;
  valid_from: string;
  valid_to: string | null;
  recorded_at: string;
  updated_at: string;
  authors: string[];
  status_as_written: string | null;
  overridden: string[];
  version: string;
}

export interface EditedMemory extends Memory {
  masked: string[];
  revived: MemoryRef[];
}

export interface SavedMemory extends EditedMemory {
  duplicate: boolean;
}

export interface Forgotten {
  revived: MemoryRef[];
}

export interface MemoryDetail extends Memory {
  relations: Relation[];
  rests_on_superseded: MemoryRef[];
}

export interface Result extends MemoryDetail {
  score: number;
  why: string[];
  passage: string | null;
}

export interface Recalled {
  results: Result[];
  warnings: string[];
}

export interface Rendition {
  markdown: string;
}

export interface Node extends MemoryRef {
  namespace: string;
  kind: Kind;
  scope: Scope;
  lifetime: Lifetime;
  stated_status: Status;
  valid_from: string;
  valid_to: string | null;
  unseen: number;
}

export interface Graph {
  nodes: Node[];
  edges: Relation[];
  truncated: boolean;
}

export interface Concern {
  id: string;
  kind: "contradiction" | "stale" | "foundation";
  memory: Memory;
  other: Memory | null;
  relation: Relation | null;
  successor: MemoryRef | null;
}

export interface Progress {
  total: number;
  done: number;
  created: number;
  updated: number;
  unchanged: number;
  skipped: number;
  failed: number;
  renamed: number;
  removed: number;
  linked: number;
}

export interface ItemError {
  index: number | null;
  ref: string | null;
  error: string;
  retriable: boolean;
}

export interface Job {
  id: string;
  namespace: string;
  kind: Kind;
  source: string | null;
  state: JobState;
  progress: Progress;
  errors: ItemError[];
  error: string | null;
  warnings: string[];
  attempts: number;
  submitted_by: string;
  created_at: string;
  finished_at: string | null;
}

export interface Edit {
  at: string;
  by: string;
  changed: string[];
  content: string;
  title: string | null;
  status: Status;
}

export interface History {
  chain: Memory[];
  edits: Edit[];
}
