// Speed and memory on the 10,000-tool set, beside the peers in one process.
import { cpus } from "node:os";
import { gzipSync } from "node:zlib";
import { search } from "@orama/orama";
import { persist, restore } from "@orama/plugin-data-persistence";
import { examplesOf, jsonLines, speedTools } from "./data.ts";
import { fastModel, Guest, moduleBytes } from "./guest.ts";
import { BOOST, buildMiniSearch, buildOrama, rowOf } from "./peers.ts";
import { median, publish, table, timed } from "./report.ts";

const ROUNDS = 3;
const K = 5;

const tools = speedTools();
const queries = examplesOf("toolbench", "test").map((example) => example.query);

const builder = new Guest();
const built = builder.open(
  "build",
  { model: builder.open("openModel", {}, fastModel), sources: [{ label: "tools.jsonl" }] },
  jsonLines(tools),
);
builder.do("save", { index: built });
const file = builder.blob.slice();

function open(): { guest: Guest; index: number } {
  const guest = new Guest();
  const model = guest.open("openModel", {}, fastModel);
  return { guest, index: guest.open("open", { model }, file) };
}

// Orama gets our model's vectors ready-made, for records and queries alike.
const embedder = new Guest();
const model = embedder.open("openModel", {}, fastModel);
const embed = (text: string): number[] => embedder.do("embed", { model, text });
const rows = tools.map(rowOf);
const vectors = new Map(queries.map((query) => [query, embed(query)]));
const orama = await buildOrama(
  rows.map((row) => ({ ...row, embedding: embed(`${row.name} ${row.description}`) })),
  embed("").length,
);
const miniSearch = buildMiniSearch(rows);
const saved = (await persist(orama, "json")) as string;
const { guest, index } = open();

const eachQuery = (run: (query: string) => unknown) => async (): Promise<number> =>
  (await timed(async () => {
    for (const query of queries) await run(query);
  })) / queries.length;

const contests = [
  {
    job: "Hybrid search",
    peer: "Orama hybrid",
    ours: eachQuery((query) => guest.do("search", { index, query, k: K })),
    theirs: eachQuery((term) =>
      search(orama, {
        mode: "hybrid",
        term,
        vector: { value: vectors.get(term) ?? [], property: "embedding" },
        boost: BOOST,
        limit: K,
      }),
    ),
  },
  {
    job: "Keyword search",
    peer: "MiniSearch",
    ours: eachQuery((query) => guest.do("search", { index, query, k: K, mode: "keyword" })),
    theirs: eachQuery((query) => miniSearch.search(query).slice(0, K)),
  },
  {
    job: "Opening a saved index",
    peer: "Orama restore",
    ours: () => timed(open),
    theirs: () => timed(() => restore("json", saved)),
  },
];

const results = [];
for (const { job, peer, ours, theirs } of contests) {
  const times: [number[], number[]] = [[], []];
  await ours(); // lets V8 finish compiling; the peers' runs are long enough to need none
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, run] of [ours, theirs].entries()) {
      globalThis.gc?.();
      times[side]?.push(await run());
    }
  }
  const [a, b] = [median(times[0]), median(times[1])];
  const ratio = `**${(b / a).toFixed(0)}×**`;
  results.push([job, `${a.toPrecision(3)} ms`, peer, `${b.toFixed(1)} ms`, ratio]);
}
const machine = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
publish(
  "speed",
  `${table(["Job", "Toolsift", "Peer", "Its time", "Ratio"], results)}\n\n${machine}.`,
);

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;
publish(
  "size",
  table(
    ["What", "Size"],
    [
      ["Linear memory: opening and searching, with the model", megabytes(guest.memoryBytes)],
      ["Linear memory: building, with the model", megabytes(builder.memoryBytes)],
      ["The module, gzipped", megabytes(gzipSync(moduleBytes, { level: 9 }).length)],
      ["The `fast` model", megabytes(fastModel.length)],
      ["The saved index, with every tool's JSON", megabytes(file.length)],
      ["Orama's saved index, with only their text", megabytes(saved.length)],
    ],
  ),
);
