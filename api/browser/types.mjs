// Turns the OpenAPI schema on standard input into the types that the page is checked against.

import { writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const { components } = await json(process.stdin);
const properties = {};
for (const [key, schema] of Object.entries(components.schemas)) {
  // `Page` is generic, and an archive's records have the same names as replies.
  if (/^(Page|archives)_/.test(key)) continue;
  // A reply holds every field, also those that have a default.
  schema.required = Object.keys(schema.properties);
  properties[key] = { $ref: `#/components/schemas/${key}` };
}
delete properties.RestoreRequest;

const types = await compile({ properties, components }, "Schemas", { additionalProperties: false });
await writeFile("src/api/schema.d.ts", types);
