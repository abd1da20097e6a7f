// The API's types. `make lint` generates schema.d.ts from the OpenAPI schema.

import type { Job, Membership, Memory, Namespace, Relation } from "./schema";

export type * from "./schema";

export type Role = Membership["role"];
export type DefaultRole = NonNullable<Namespace["default_role"]>;
export type Scope = Memory["scope"];
export type Lifetime = Memory["lifetime"];
export type Kind = Memory["kind"];
export type Status = Memory["status"];
export type RelationType = Relation["type"];
export type Origin = Relation["origin"];
export type JobState = Job["state"];

export interface Page<T> {
  items: T[];
  next: string | null;
}
