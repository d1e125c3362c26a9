import { build } from "toolsift";
import type { Index } from "../search-index.ts";
import type { Model, SearchOptions } from "../types.ts";

export interface RankerOptions extends SearchOptions {
  /** An index of the same tools, by name. It knows their parameters, and can have been taught. */
  index?: Index;
  /** The model to index names and descriptions with, where there is no `index`. */
  model?: Model;
}

interface Offered {
  name: string;
  description?: string;
}

// The SDK cuts the names to its own maxResults.
const DEFAULT_HITS = 20;

/** Ranks for the Vercel AI SDK: `toolSearch({ search: rankTools() })`. */
export function rankTools({ index, model, ...options }: RankerOptions = {}) {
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
    const filter = index ? { allow: names, ...options.filter } : options.filter;
    const result = await (index ?? own)?.search(query, { k: DEFAULT_HITS, ...options, filter });
    const hits = !result || result.noMatch ? [] : result.hits;
    return hits.map((hit) => (names.includes(hit.id) ? hit.id : hit.name));
  }

  // Searches take turns, since each may be offered other tools.
  return ({ query, tools }: { query: string; tools: Offered[] }): Promise<string[]> => {
    const next = (): Promise<string[]> => rank(query, tools);
    const ranked = last.then(next, next);
    last = ranked;
    return ranked;
  };
}
