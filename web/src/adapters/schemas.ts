// A provider refuses a whole request for one schema that it can't take, and a loaded tool is in every later one.
import type { JsonObject, ToolDefinition } from "../types.ts";

const NESTED =
  /^(items|prefixItems|additionalProperties|contains|not|if|then|else|(all|any|one)Of)$/;
const NAMED = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

const listed = <T = JsonObject>(value: unknown): T[] => (Array.isArray(value) ? value : []);
const mapValues = (object: JsonObject, map: (value: JsonObject, key: string) => unknown) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, map(value, key)]));

/** Rewrites the forms of older drafts, and gives each array the `items` that OpenAI demands. */
function mended(given: JsonObject): JsonObject {
  if (Array.isArray(given)) return given.map(mended);
  if (typeof given !== "object" || given === null) return given;
  const schema: JsonObject = mapValues(given, (value, key) => {
    if (NAMED.test(key)) return mapValues(value, mended);
    return NESTED.test(key) ? mended(value) : value;
  });
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && bound in schema) schema[exclusive] = schema[bound];
    else delete schema[exclusive];
  }
  if (typeof schema.type === "string") schema.type = schema.type.toLowerCase(); // Gemini's are capitals
  if (Array.isArray(schema.items)) [schema.prefixItems, schema.items] = [schema.items, {}];
  if ([schema.type].flat().includes("array")) schema.items ??= {};
  if (!Array.isArray(schema.required)) delete schema.required;
  if (/^#\/(all|any|one)Of\//.test(schema.$ref)) delete schema.$ref; // its target is merged away
  return schema;
}

interface Fields {
  /** For each name, the different schemas that it has, as JSON. */
  properties: Map<string, Set<string>>;
  required: string[];
}

/** Gathers an object's fields. Of a choice, it requires those that every branch does. */
function fieldsOf(schema: JsonObject, root: JsonObject, known: Map<unknown, Fields>): Fields {
  const fields: Fields = known.get(schema) ?? { properties: new Map(), required: [] };
  if (!schema || known.has(schema)) return fields;
  known.set(schema, fields);
  const add = (name: string, forms: Iterable<string>) =>
    fields.properties.set(name, new Set([...(fields.properties.get(name) ?? []), ...forms]));
  const [, place = "", name = ""] = /^#\/(\$defs|definitions)\/(.+)/.exec(schema.$ref) ?? [];
  const always = [root[place]?.[name], ...listed(schema.allOf)].map((part) => [part]);
  const required = [...listed<string>(schema.required)];
  for (const choice of [...always, listed(schema.anyOf), listed(schema.oneOf)]) {
    const branches = choice.map((branch) => fieldsOf(branch, root, known));
    for (const branch of branches) for (const entry of branch.properties) add(...entry);
    const inAll = (name: string) => branches.every((branch) => branch.required.includes(name));
    required.push(...(branches[0]?.required.filter(inAll) ?? []));
  }
  // Branches mostly narrow a property that the object itself describes.
  for (const [name, property] of Object.entries(schema.properties ?? {}))
    fields.properties.set(name, new Set([JSON.stringify(property)]));
  fields.required = [...new Set(required)];
  return fields;
}

/** Gives a schema that every provider takes: one plain object at the top. It may allow more than the original. */
export function portable(given: JsonObject): ToolDefinition["inputSchema"] {
  const schema = mended(given);
  const { allOf, anyOf, oneOf, $ref, not: _, enum: __, ...rest } = schema;
  if (!(allOf || anyOf || oneOf || $ref)) return { ...rest, type: "object" };
  const { properties, required } = fieldsOf(schema, schema, new Map());
  const merged = [...properties].map(([name, texts]) => {
    const forms = [...texts].map((text) => JSON.parse(text));
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }];
  });
  return { ...rest, type: "object", properties: Object.fromEntries(merged), required };
}
