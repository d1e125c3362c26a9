// Speed and memory on the 10,000-tool set, beside the peers in one process.
import { cpus } from "node:os";
import { gzipSync } from "node:zlib";
import { persist, restore } from "@orama/plugin-data-persistence";
import { examplesOf, jsonLines, speedTools, TOOL_SETS } from "./data.ts";
import { fastModel, Guest, moduleBytes } from "./guest.ts";
import { buildMiniSearch, buildOrama, oramaHybrid, rowOf } from "./peers.ts";
import { race } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";
import { aiSdkSearch, flexSearch, SIMILARITY } from "./rivals.ts";
import { DIMS, embed, withVectors } from "./vectors.ts";

const K = 5;

const tools = speedTools();
const queries = examplesOf("toolbench", "test").map((example) => example.query);

const shortQueries = TOOL_SETS.flatMap((set) => examplesOf(set, "test"))
  .map((example) => example.query)
  .filter((query) => query.split(" ").length === 9);

const builder = await Guest.start();
const built = builder.open(
  "build",
  { model: builder.open("openModel", {}, fastModel), sources: [{ label: "tools.jsonl" }] },
  jsonLines(tools),
);
builder.do("save", { index: built });
const file = builder.blob.slice();

async function open(): Promise<{ guest: Guest; index: number }> {
  const guest = await Guest.start();
  const model = guest.open("openModel", {}, fastModel);
  return { guest, index: guest.open("open", { model }, file) };
}

const rows = tools.map(rowOf);
const vectors = new Map([...queries, ...shortQueries].map((query) => [query, embed(query)]));
const embedded = withVectors(tools);
const orama = await buildOrama(embedded, DIMS);
const miniSearch = buildMiniSearch(rows);
const saved = (await persist(orama, "json")) as string;
const { guest, index } = await open();

interface Contest {
  job: string;
  peer: string;
  count: number;
  ours: () => unknown;
  theirs: () => unknown;
}

/** A slow peer races on every `step`th query. */
function searching(
  mode: "Hybrid" | "Keyword",
  peer: string,
  run: (query: string) => unknown,
  step = 1,
  all = queries,
): Contest {
  const some = all.filter((_, at) => at % step === 0);
  const each = (search: (query: string) => unknown) => async (): Promise<void> => {
    for (const query of some) await search(query);
  };
  const ours = each((query) =>
    guest.do("search", { index, query, k: K, mode: mode.toLowerCase() }),
  );
  const job = `${mode} search${all === queries ? "" : ", nine words"}`;
  return { job, peer, count: some.length, ours, theirs: each(run) };
}

const hybrid = (similarity?: number) => (term: string) =>
  oramaHybrid(orama, term, vectors.get(term) ?? [], K, similarity);

// Aligning has its own instance, so that it doesn't count in the memory of searching.
const learner = await open();
const examples = examplesOf("toolbench", "train")
  .slice(0, 10)
  .map(({ query, gold }) => ({ query, gold }));

const contests: Contest[] = [
  searching("Hybrid", "Orama hybrid", hybrid(), 6),
  searching("Hybrid", `Orama hybrid, threshold ${SIMILARITY}`, hybrid(SIMILARITY), 6),
  searching("Hybrid", "Orama hybrid", hybrid(), 2, shortQueries),
  searching("Keyword", "MiniSearch", (query) => miniSearch.search(query).slice(0, K), 6),
  searching("Keyword", "FlexSearch", flexSearch(rows, K)),
  searching("Keyword", "AI SDK", aiSdkSearch(rows, K), 10),
  searching("Keyword", "FlexSearch", flexSearch(rows, K), 1, shortQueries),
  {
    job: "Opening a saved index",
    peer: "Orama restore",
    count: 1,
    ours: open,
    theirs: () => restore("json", saved),
  },
  {
    job: "Aligning on 10 examples",
    peer: "Orama indexing the set",
    count: 1,
    ours: () => {
      const handle = learner.guest.open("align", { index: learner.index, examples });
      learner.guest.do("close", { handle });
    },
    theirs: () => buildOrama(embedded, DIMS),
  },
];

const results: string[][] = [];
for (const { job, peer, count, ours, theirs } of contests) {
  const [ourTime = "", ...comparison] = await race(count, ours, theirs);
  // Toolsift does the same work against each peer of a job, so its time is given once.
  const repeated = results.some(([earlier]) => earlier === job);
  results.push([job, peer, repeated ? "" : ourTime, ...comparison]);
}
const machine = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
publish(
  "speed",
  `${table(["Job", "Peer", "Toolsift", "The peer", "Ratio"], results)}\n\n${machine}.`,
);

const gzipped = (bytes: Uint8Array): number => gzipSync(bytes, { level: 9 }).length;
publish(
  "size",
  table(
    ["What", "Size"],
    [
      ["Linear memory: opening and searching, with the model", megabytes(guest.memoryBytes)],
      ["Linear memory: building, with the model", megabytes(builder.memoryBytes)],
      ["The module, gzipped", megabytes(gzipped(moduleBytes))],
      ["The module and `fast`, gzipped", megabytes(gzipped(moduleBytes) + gzipped(fastModel))],
      ["The `fast` model", megabytes(fastModel.length)],
      ["The saved index, with every tool's JSON", megabytes(file.length)],
      ["Orama's saved index, with only their text", megabytes(saved.length)],
    ],
  ),
);
