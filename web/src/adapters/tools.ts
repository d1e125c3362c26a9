// What the providers' adapters share: tools under safe names, loaded once for a conversation.
import { SCHEMA_KEYS, WRAPPER_KEYS } from "../dialects.ts";
import { isTree, keepSpellings, loadSpellings, parseExactly } from "../numbers.ts";
import type { Index } from "../search-index.ts";
import type { JsonObject, Match, SearchOptions, StoredRecord, ToolDefinition } from "../types.ts";
import { adviceOn, BAD_INPUT, matchOf } from "./advice.ts";
import { contextIn, queryIn } from "./queries.ts";
import { portable } from "./schemas.ts";

export { exactJson } from "../numbers.ts";

/** A definition with what an MCP client also reads, though a model doesn't. */
export interface McpTool extends ToolDefinition {
  title?: string;
  annotations?: JsonObject;
  outputSchema?: JsonObject;
}

export interface LoadedTool extends StoredRecord {
  /** Its definition, under the name that the model knows. */
  definition: ToolDefinition;
  /** The advice of the search that loaded it, if that was no strong match. */
  advice?: string;
}

export interface FindOptions {
  /** The conversation so far, in any of the SDKs' forms. The user's last turns are the search's context. */
  messages?: readonly object[];
  /** The most tools that the conversation may have loaded. */
  limit?: number;
}

export interface Found {
  tools: LoadedTool[];
  /** Absent if the call had no query. */
  match?: Match;
  /** What to tell the model, unless the match is strong. */
  advice?: string;
}

export interface LoaderOptions extends SearchOptions {
  /** The search tool's name: `search_tools` by default. */
  name?: string;
  /** The names of your other tools, which no loaded tool may take. */
  reserved?: string[];
  /** An earlier `loaded`, to go on with a conversation that you stored. */
  loaded?: readonly LoadedTool[];
}

const MAX_NAME = 64;

function schemaOf(given: unknown): JsonObject {
  let schema = given as JsonObject;
  try {
    if (typeof given === "string") schema = parseExactly(given);
  } catch {
    return { description: given };
  }
  // Some catalogs list their parameters, or give the properties alone.
  if (Array.isArray(schema)) {
    const named = schema.filter((parameter) => parameter?.name);
    const properties = named.map(({ name, required: _, ...rest }) => [name, rest]);
    const required = named
      .filter((parameter) => parameter.required === true)
      .map(({ name }) => name);
    return { properties: Object.fromEntries(properties), required };
  }
  if (typeof schema !== "object" || schema === null) return {};
  const isBare =
    !schema.properties && Object.values(schema).every((value) => typeof value?.type === "string");
  return isBare ? { properties: schema } : schema;
}

function unwrapped(record: JsonObject): JsonObject {
  loadSpellings(record);
  return WRAPPER_KEYS.map((key) => record[key]).find((inner) => inner?.name) ?? record;
}

// This is synchronous, and also takes hits from REST or from storage, where there is no engine to ask.
// It therefore looks in the record itself, under the keys that the engine lists.
/** Gives a tool of any dialect as MCP defines one. */
export function definitionOf({ name, record }: StoredRecord): ToolDefinition {
  const tool = unwrapped(record);
  const schema = schemaOf(SCHEMA_KEYS.map((key) => tool[key]).find((value) => value != null));
  const inputSchema = keepSpellings(schema, { properties: {}, ...schema, type: "object" as const });
  return { name, description: String(tool.description ?? tool.title ?? ""), inputSchema };
}

const safeName = (name: string): string =>
  /^[\w-]+$/.test(name) ? name : name.replace(/[^\w-]+/g, "_").replace(/^_+|_+$/g, "");

function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Picks a free name that every provider takes, and adds it to `taken`. */
function takeName({ id, source, name, group }: StoredRecord, taken: Set<string>): string {
  const isFree = (name: string): boolean =>
    name !== "" && name.length <= MAX_NAME && !taken.has(name);
  let chosen = [safeName(name), safeName(`${group}_${name}`)].find(isFree);
  for (let salt = 0; !chosen; salt++) {
    const hash = hashOf(JSON.stringify([source, id, salt]));
    chosen = [`${safeName(name).slice(0, MAX_NAME - 8)}_${hash}`].find(isFree);
  }
  taken.add(chosen);
  return chosen;
}

/** Defines a tool with a schema and a name that every provider takes. */
function safeDefinition(stored: StoredRecord, taken: Set<string>): ToolDefinition {
  const { description, inputSchema } = definitionOf(stored);
  return { name: takeName(stored, taken), description, inputSchema: portable(inputSchema) };
}

/** Defines hits for one request, in their order, under names that every provider takes. */
export function safeDefinitions(records: StoredRecord[]): ToolDefinition[] {
  const taken = new Set<string>();
  return records.map((stored) => safeDefinition(stored, taken));
}

/** Defines hits for an MCP `tools/list`, under the names of `safeDefinitions` but with their own schemas. */
export function mcpTools(records: StoredRecord[]): McpTool[] {
  const taken = new Set<string>();
  return records.map((stored) => {
    const { title, annotations, outputSchema } = unwrapped(stored.record);
    return {
      ...definitionOf(stored),
      name: takeName(stored, taken),
      ...(typeof title === "string" && { title }),
      ...(isTree(annotations) && !Array.isArray(annotations) && { annotations }),
      // A client refuses the whole list for an output schema of another type.
      ...(outputSchema?.type === "object" && { outputSchema }),
    };
  });
}

/** The tools that one conversation has found. The list only grows, and no entry ever changes. */
export class ToolLoader {
  /** The definition of the search tool. */
  readonly search: ToolDefinition;
  readonly #loaded: LoadedTool[];
  readonly #taken: Set<string>;
  readonly #options: SearchOptions;

  constructor(
    private readonly index: Index,
    { name = "search_tools", reserved = [], loaded = [], ...options }: LoaderOptions = {},
  ) {
    this.#loaded = [...loaded];
    this.#taken = new Set([name, ...reserved, ...loaded.map((tool) => tool.definition.name)]);
    this.#options = options;
    this.search = {
      name,
      description: "Find and load the tools for a task. Describe the whole task in plain words.",
      inputSchema: {
        type: "object",
        properties: { query: { type: "string" } },
        required: ["query"],
        additionalProperties: false,
      },
    };
  }

  /** Plain data, in the order of loading. */
  get loaded(): readonly LoadedTool[] {
    return this.#loaded;
  }

  /** Maps a name that the model called back to its record, even one that has since left the index. */
  resolve(name: string): LoadedTool | undefined {
    return this.#loaded.find((tool) => tool.definition.name === name);
  }

  /** Searches by a call's input and the user's recent turns, and loads the best hits, however weak. */
  async find(input: unknown, { messages, limit = Infinity }: FindOptions = {}): Promise<Found> {
    const query = queryIn(input);
    if (!query) return { tools: [], advice: BAD_INPUT };
    const context = contextIn(input, messages) ?? this.#options.context;
    const result = await this.index.search(query, { ...this.#options, context });
    const match = matchOf(result);
    const advice = adviceOn(match, query);
    const tools = result.hits.flatMap(({ id, source, name, group, kind, record }) => {
      const known = this.#loaded.find((tool) => tool.id === id && tool.source === source);
      if (known || kind !== "tool" || this.#loaded.length >= limit) return known ?? [];
      const stored = { id, source, name, group, kind, record };
      const definition = safeDefinition(stored, this.#taken);
      const tool = { ...stored, definition, ...(advice && { advice }) };
      this.#loaded.push(tool);
      return tool;
    });
    return { tools, match, advice };
  }

  /** The tools of `find` alone. */
  async load(input: unknown, limit?: number): Promise<LoadedTool[]> {
    return (await this.find(input, { limit })).tools;
  }
}
