import { fail } from "../errors.ts";
import type { Index } from "../search-index.ts";
import type { JsonObject } from "../types.ts";
import { type FollowOptions, follow, type LiveSource } from "./live.ts";
import { queryIn } from "./queries.ts";
import { definitionOf, type LoaderOptions, ToolLoader } from "./tools.ts";

/** What is used of the draft's `document.modelContext`. */
export interface ModelContext extends EventTarget {
  registerTool(tool: object, options?: { signal: AbortSignal }): unknown;
  getTools(): Promise<JsonObject[]>;
}

export interface WebMcpOptions extends FollowOptions, Omit<LoaderOptions, "loaded" | "reserved"> {
  /** The source's label: `page` by default. */
  label?: string;
  /** Whether to offer the browser's agent a search tool too. It does by default. */
  register?: boolean;
  context?: ModelContext;
}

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
    const { hits, noMatch } = await index.search(queryIn(input), searchOptions);
    return { tools: hits.map(definitionOf), noMatch };
  };
  const listen = async (changed: () => void): Promise<() => void> => {
    const stop = new AbortController();
    const tool = { ...search, annotations: { readOnlyHint: true }, execute };
    if (register) await context.registerTool(tool, { signal: stop.signal });
    context.addEventListener("toolchange", changed, { signal: stop.signal });
    return () => stop.abort();
  };
  return follow(index, label, list, listen, { onError, onChange });
}
