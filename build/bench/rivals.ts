// Every peer as one function from a query to its best ids.
import { search } from "@orama/orama";
import { jsonSchema, type ToolSet, tool, toolSearch } from "ai";
import { createToolSearchState } from "ai/internal";
import { Charset, Encoder, Index } from "flexsearch";
import English from "flexsearch/lang/en";
import type { Tool } from "./data.ts";
import { BOOST, buildMiniSearch, buildOrama, oramaHybrid, type Row, rowOf } from "./peers.ts";
import { DIMS, embed, withVectors } from "./vectors.ts";

export type Finder = (query: string) => string[] | Promise<string[]>;

const idsOf = (hits: { id: string }[]): string[] => hits.map((hit) => hit.id);

/** One text for each tool, name first, since FlexSearch scores by position and doesn't rank across fields. */
export function flexSearch(rows: Row[], k: number): Finder {
  const index = new Index({ encoder: new Encoder(Charset.Normalize).assign(English) });
  for (const [i, row] of rows.entries()) {
    index.add(i, `${row.name} ${row.description} ${row.parameters}`);
  }
  return (query) =>
    index.search(query, { limit: k, suggest: true }).map((i) => rows[Number(i)]?.id ?? "");
}

/** The search that `toolSearch()` does when it is given none. It reads names and descriptions only. */
export function aiSdkSearch(rows: Row[], k: number): Finder {
  const tools: ToolSet = { search: toolSearch({ maxResults: k }) };
  const ids = new Map<string, string>();
  const inputSchema = jsonSchema({});
  for (const { id, name, description } of rows) {
    let key = `${name}_`;
    while (ids.has(key)) key += "_";
    ids.set(key, id);
    tools[key] = tool({ description, inputSchema, deferLoading: true });
  }
  const execute = createToolSearchState({ tools, toolCallers: undefined })(tools)?.search?.execute;
  if (!execute) throw new Error("the AI SDK made no search tool");
  return async (query) => {
    const found = await execute({ query }, { toolCallId: "", messages: [], context: {} });
    return found.tools.map(({ name }: { name: string }) => ids.get(name));
  };
}

/** Orama's best threshold on the train splits. Its default of 0.8 leaves out nearly every vector. */
export const SIMILARITY = 0.2;

/** The peers of the quality table. */
export async function finders(tools: Tool[], k: number): Promise<Record<string, Finder>> {
  const rows = tools.map(rowOf);
  const orama = await buildOrama(withVectors(tools), DIMS);
  const miniSearch = buildMiniSearch(rows);
  return {
    "Orama hybrid": async (query) =>
      idsOf((await oramaHybrid(orama, query, embed(query), k, SIMILARITY)).hits),
    "Orama full-text": async (term) =>
      idsOf((await search(orama, { term, boost: BOOST, limit: k })).hits),
    MiniSearch: (query) => idsOf(miniSearch.search(query).slice(0, k)),
    FlexSearch: flexSearch(rows, k),
    "AI SDK": aiSdkSearch(rows, k),
  };
}
