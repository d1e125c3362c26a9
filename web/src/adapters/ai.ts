import { build } from "toolsift";
import type { Index } from "../search-index.ts";
import type { Model, SearchOptions } from "../types.ts";
import { contextIn } from "./queries.ts";
import { safeDefinitions } from "./tools.ts";

export interface RankerOptions extends SearchOptions {
  /** An index of the same tools, by name. It knows their parameters, and can have been taught. */
  index?: Index;
  /** The model to index names and descriptions with, where there is no `index`. */
  model?: Model;
  /** The conversation, or a function that returns it, since the SDK gives a ranker only the query. */
  messages?: readonly object[] | (() => readonly object[]);
}

interface Offered {
  name: string;
  description?: string;
}

// The SDK cuts the names to its own maxResults.
const DEFAULT_HITS = 20;
// An index of the caller's may hold many tools that aren't on offer.
const MAX_HITS = 200;

/** Ranks for the Vercel AI SDK, version 7 or later: `toolSearch({ search: rankTools() })`. */
export function rankTools({ index, model, messages, ...options }: RankerOptions = {}) {
  let own: Index | undefined;
  let indexed = "";
  let last: Promise<unknown> = Promise.resolve();

  async function rank(query: string, tools: Offered[]): Promise<string[]> {
    if (tools.length === 0 || !query.trim()) return [];
    const names = tools.map(({ name }) => name);
    const data = JSON.stringify(tools.map(({ name, description }) => ({ name, description })));
    if (!index && data !== indexed) {
      const source = { label: "tools", data, kind: "tool" as const };
      if (own) await own.update({ replace: [source] });
      own ??= await build(source, { model });
      indexed = data;
    }
    const offered = new Set(names);
    const conversation = typeof messages === "function" ? messages() : messages;
    const result = await (index ?? own)?.search(query, {
      ...options,
      context: contextIn({ query }, conversation) ?? options.context,
      k: index ? MAX_HITS : (options.k ?? DEFAULT_HITS),
    });
    // The SDK may know a tool by its id, its name, or the safe form of that.
    const found = (result?.hits ?? []).flatMap(
      (hit) =>
        [hit.id, hit.name, safeDefinitions([hit])[0]?.name ?? ""].find((name) =>
          offered.has(name),
        ) ?? [],
    );
    return [...new Set(found)].slice(0, options.k ?? DEFAULT_HITS);
  }

  // Searches run one at a time, since each may be given different tools.
  return ({ query, tools }: { query: string; tools: Offered[] }): Promise<string[]> => {
    const next = (): Promise<string[]> => rank(query, tools);
    const ranked = last.then(next, next);
    last = ranked;
    return ranked;
  };
}
