// What runs in Chromium: the npm package beside the peers, on the 10,000-tool set.
import { load, save, search } from "@orama/orama";
import type { Toolsift } from "../../web/src/engine.ts";
import type { Tool } from "./data.ts";
import { BOOST, buildMiniSearch, buildOrama, emptyOrama, type Row, rowOf } from "./peers.ts";
import { race } from "./race.ts";

export interface Inputs {
  tools: Tool[];
  queries: string[];
  /** The fast model's, of each tool and then of each query. */
  vectors: number[][];
}

const K = 5;

export async function contests(
  toolsift: Toolsift,
  { tools, queries, vectors }: Inputs,
): Promise<string[][]> {
  const index = await toolsift.build(tools);
  const file = await index.save();
  const rows: Row[] = tools.map(rowOf);
  const dims = vectors[0]?.length ?? 0;
  const orama = await buildOrama(
    rows.map((row, i) => ({ ...row, embedding: vectors[i] })),
    dims,
  );
  const saved = JSON.stringify(save(orama));
  const miniSearch = buildMiniSearch(rows);
  const each = (run: (query: string, at: number) => unknown) => async (): Promise<void> => {
    for (const [at, query] of queries.entries()) await run(query, at);
  };
  const hybrid = await race(
    queries.length,
    each((query) => index.search(query, { k: K })),
    each((term, at) => {
      const vector = { value: vectors[tools.length + at] ?? [], property: "embedding" };
      return search(orama, { mode: "hybrid", term, vector, boost: BOOST, limit: K });
    }),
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
