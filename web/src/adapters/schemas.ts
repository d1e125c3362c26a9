// A provider refuses a whole request for one schema that it can't take, and a loaded tool is in every later one.
import { exactJson, keepSpellings, parseExactly } from "../numbers.ts";
import type { JsonObject, ToolDefinition } from "../types.ts";

const NESTED =
  /^(items|prefixItems|(additional|unevaluated)(Items|Properties)|propertyNames|contains|contentSchema|not|if|then|else|(all|any|one)Of)$/;
const NAMED = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;
const COUNTS = /^(min|max)(Items|Length|Properties|Contains)$/;
const NUMBERS = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf)$/;
// Gemini's Python SDK saves these in snake case.
const SNAKE_CASE = /^((min|max)_(items|length|properties)|any_of)$/;
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };

const listed = <T = JsonObject>(value: unknown): T[] => (Array.isArray(value) ? value : []);
const mapValues = (object: JsonObject, map: (value: JsonObject, key: string) => unknown) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, map(value, key)]));

/** Holds for a pattern in the syntax that all engines share: no lookaround, backreference or Unicode class. */
function isPortablePattern(pattern: unknown): boolean {
  if (typeof pattern !== "string") return false;
  const tokens = pattern.match(/\\x[\da-f]{2}|\\.|\(\?.?|./gis) ?? [];
  const isSpecial = (token: string) => /^(\\(?![dDwWsSbBtnrfv])[a-zA-Z\d]|\(\?[^:]?)$/.test(token);
  if (tokens.some(isSpecial) || /\[\^?\]/.test(pattern)) return false;
  try {
    // The flag u is strict about ranges and braces, but also about escaped punctuation, which is harmless.
    new RegExp(
      tokens
        .map((token) => (/^\\[^\w^$\\.*+?()[\]{}|/]$|^\\_$/.test(token) ? "\\x20" : token))
        .join(""),
      "u",
    );
    return true;
  } catch {
    return false;
  }
}

/** Moves a pattern that a provider may refuse into the description, where the model still reads it. */
function mendPatterns(schema: JsonObject): void {
  if ("pattern" in schema && !isPortablePattern(schema.pattern)) {
    if (typeof schema.pattern === "string") {
      const rule = `Must match the pattern ${schema.pattern}`;
      schema.description = schema.description ? `${schema.description}\n${rule}` : rule;
    }
    delete schema.pattern;
  }
  if (!Object.keys(schema.patternProperties ?? {}).every(isPortablePattern)) {
    delete schema.patternProperties;
    // These would now refuse the properties that the patterns allowed.
    delete schema.additionalProperties;
    delete schema.unevaluatedProperties;
  }
}

/** Gemini writes counts as strings. A bound that is no number at all is dropped. */
function mendNumbers(schema: JsonObject): void {
  for (const [key, value] of Object.entries(schema)) {
    if (!COUNTS.test(key) && !NUMBERS.test(key)) continue;
    const number = typeof value === "string" && value.trim() ? Number(value) : value;
    const isValid = COUNTS.test(key)
      ? Number.isSafeInteger(number) && number >= 0
      : Number.isFinite(number);
    if (isValid) schema[key] = number;
    else delete schema[key];
  }
}

const keywordOf = (key: string): string =>
  SNAKE_CASE.test(key) ? key.replace(/_(.)/, (_, letter) => letter.toUpperCase()) : key;

/** Rewrites the forms of older drafts, and gives each array the `items` that OpenAI demands. */
function mended(given: JsonObject): JsonObject {
  if (Array.isArray(given)) return given.map(mended);
  if (typeof given !== "object" || given === null) return given;
  const keywords = Object.entries(given).map(([key, value]) => [keywordOf(key), value]);
  const schema: JsonObject = mapValues(Object.fromEntries(keywords), (value, key) => {
    if (NAMED.test(key)) return mapValues(value, mended);
    return NESTED.test(key) ? mended(value) : value;
  });
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && bound in schema) schema[exclusive] = schema[bound];
    else delete schema[exclusive];
  }
  mendNumbers(schema);
  mendPatterns(schema);
  if (typeof schema.type === "string") schema.type = schema.type.toLowerCase(); // Gemini's are capitals
  if (Array.isArray(schema.items)) [schema.prefixItems, schema.items] = [schema.items, {}];
  if ([schema.type].flat().includes("array")) schema.items ??= {};
  if (!Array.isArray(schema.required)) delete schema.required;
  if (/^#\/(all|any|one)Of\//.test(schema.$ref)) delete schema.$ref; // its target is merged away
  return keepSpellings(given, schema);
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
    fields.properties.set(name, new Set([exactJson(property)]));
  fields.required = [...new Set(required)];
  return fields;
}

/** Gives a schema that every provider takes: one plain object at the top. It may allow more than the original. */
export function portable(given: JsonObject): ToolDefinition["inputSchema"] {
  const schema = mended(given);
  const { allOf, anyOf, oneOf, $ref, not: _, enum: __, ...rest } = schema;
  const plain = keepSpellings(schema, { ...rest, type: "object" as const });
  if (!(allOf || anyOf || oneOf || $ref)) return plain;
  const { properties, required } = fieldsOf(schema, schema, new Map());
  const merged = [...properties].map(([name, texts]) => {
    const forms = [...texts].map((text) => parseExactly(text));
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }];
  });
  return Object.assign(plain, { properties: Object.fromEntries(merged), required });
}
