import { fail } from "../errors.ts";
import type { Index } from "../search-index.ts";
import type { JsonObject } from "../types.ts";
import { adviceOn, matchOf } from "./advice.ts";
import { type FollowOptions, follow, type LiveSource } from "./live.ts";
import { contextIn, queryIn } from "./queries.ts";
import { definitionOf, type LoaderOptions, ToolLoader } from "./tools.ts";

/** What is used of the draft's `document.modelContext`. */
export interface ModelContext extends EventTarget {
  registerTool(tool: object, options?: { signal: AbortSignal }): unknown;
  getTools(): Promise<JsonObject[]>;
}

export interface WebMcpOptions
  extends FollowOptions,
    Omit<LoaderOptions, "loaded" | "reserved" | "context"> {
  /** The source's label: `page` by default. */
  label?: string;
  /** Whether to offer the browser's agent a search tool too. It does by default. */
  register?: boolean;
  context?: ModelContext;
}

// Only the browser's agent has the conversation.
const TURNS = {
  anyOf: [{ type: "string" }, { type: "array", items: { type: "string" } }],
  description: "The user's last few turns, oldest first, if the query refers to them.",
};

/** Keeps a source of the index equal to the page's WebMCP tools, and registers a tool that searches it. */
export async function followWebMcp(index: Index, options: WebMcpOptions = {}): Promise<LiveSource> {
  const page = (globalThis.document as { modelContext?: ModelContext } | undefined)?.modelContext;
  const { label = "page", register = true, context = page, onError, onChange, ...rest } = options;
  const { name, ...searchOptions } = rest;
  if (!context) throw fail("load", "this browser has no WebMCP: document.modelContext is missing");
  const { search } = new ToolLoader(index, { name });

  const list = async (): Promise<object[]> => {
    const ids = new Set<string>();
    const tools = (await context.getTools()).filter((tool) => tool.name !== search.name);
    return tools.map(({ name, title, description, inputSchema, annotations, origin }, place) => {
      const id = ids.has(name) ? `${name}#${place}` : name; // frames can share a name
      ids.add(id);
      const schema =
        typeof inputSchema === "string" ? JSON.parse(inputSchema || "{}") : inputSchema;
      return { id, name, title, description, inputSchema: schema ?? {}, annotations, origin };
    });
  };
  const execute = async (input: unknown): Promise<object> => {
    const query = queryIn(input);
    const result = await index.search(query, { ...searchOptions, context: contextIn(input) });
    const match = matchOf(result);
    return {
      tools: result.hits.map(definitionOf),
      noMatch: result.noMatch,
      match,
      advice: adviceOn(match, query),
    };
  };
  const listen = async (changed: () => void): Promise<() => void> => {
    const stop = new AbortController();
    const properties = { ...search.inputSchema.properties, context: TURNS };
    const inputSchema = { ...search.inputSchema, properties };
    const tool = { ...search, inputSchema, annotations: { readOnlyHint: true }, execute };
    if (register) await context.registerTool(tool, { signal: stop.signal });
    context.addEventListener("toolchange", changed, { signal: stop.signal });
    return () => stop.abort();
  };
  return follow(index, label, list, listen, { onError, onChange });
}
