// What runs in Chromium: the npm package beside the peers, on the 10,000-tool set.
import { load, save } from "@orama/orama";
import type { Toolsift } from "../../web/src/engine.ts";
import type { Tool } from "./data.ts";
import { buildMiniSearch, buildOrama, emptyOrama, oramaHybrid, type Row } from "./peers.ts";
import { race } from "./race.ts";

export interface Inputs {
  tools: Tool[];
  rows: Row[];
  queries: string[];
  /** Of each query. */
  vectors: number[][];
}

const K = 5;

export async function contests(
  toolsift: Toolsift,
  { tools, rows, queries, vectors }: Inputs,
): Promise<string[][]> {
  const index = await toolsift.build(tools);
  const file = await index.save();
  const dims = vectors[0]?.length ?? 0;
  const orama = await buildOrama(rows, dims);
  const saved = JSON.stringify(save(orama));
  const miniSearch = buildMiniSearch(rows);
  const each = (run: (query: string, at: number) => unknown) => async (): Promise<void> => {
    for (const [at, query] of queries.entries()) await run(query, at);
  };
  const hybrid = await race(
    queries.length,
    each((query) => index.search(query, { k: K })),
    each((term, at) => oramaHybrid(orama, term, vectors[at] ?? [], K)),
  );
  const keyword = await race(
    queries.length,
    each((query) => index.search(query, { k: K, mode: "keyword" })),
    each((query) => miniSearch.search(query).slice(0, K)),
  );
  const opening = await race(
    1,
    async () => (await toolsift.open(file, { model: "fast" })).dispose(),
    () => load(emptyOrama(dims), JSON.parse(saved)),
  );
  return [
    ["Hybrid search", "Orama hybrid", ...hybrid],
    ["Keyword search", "MiniSearch", ...keyword],
    ["Opening a saved index", "Orama load", ...opening],
  ];
}
