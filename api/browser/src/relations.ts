// What the views need to know of a relation, beyond its fields.

import type { Origin, Relation } from "./api/types";

const ORIGINS: Record<Origin, string> = {
  stated: "Stated",
  rule: "Found by a rule",
  model: "Found by a model",
  llm: "Found by a language model",
};

export const isWeak = ({ type, origin }: Relation) => type === "RELATED_TO" && origin === "model";

/** Such as "Found by a rule · 80% confidence". */
export const provenanceOf = ({ origin, confidence }: Relation) =>
  `${ORIGINS[origin]} · ${Math.round(confidence * 100)}% confidence`;
