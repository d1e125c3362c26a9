// A cold Worker's first search, beside an Orama Worker that restores the same set from R2.
import { readFileSync, rmSync } from "node:fs";
import { save } from "@orama/orama";
import { otherWorker, workerd } from "../../edge/test/hosts.js";
import { scratch, toolsift, written } from "./command.ts";
import { examplesOf, speedTools } from "./data.ts";
import { buildOrama, type Row, rowOf } from "./peers.ts";
import { median } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";
import { DIMS, embed, withVectors } from "./vectors.ts";
import { bundled, INSPECTOR_PORT, inspect, send } from "./workers.ts";

const STARTS = 7;
const NAME = "toolsift0";
const PATH = "/v1/indexes/tools";

interface Side {
  name: string;
  file: Buffer;
  start(options: object): Promise<{ url: string; stop(): Promise<void> }>;
  bodyOf(query: string): object;
  linearBytes?(url: string): Promise<number>;
}

const tools = speedTools();
const queries = examplesOf("toolbench", "test").map(({ query }) => query);
const script = bundled("orama-stored-worker.ts");

async function orama(name: string, rows: Row[], bodyOf: Side["bodyOf"]): Promise<Side> {
  const file = Buffer.from(JSON.stringify(save(await buildOrama(rows, DIMS))));
  const start = (options: object) =>
    otherWorker(script, { name: NAME, r2Buckets: ["INDEXES"], ...options });
  return { name, file, start, bodyOf };
}

toolsift("build", written("speed.jsonl", tools), "-o", scratch("speed.sift"));
const sides: Side[] = [
  {
    name: "Toolsift, hybrid",
    file: readFileSync(scratch("speed.sift")),
    start: workerd,
    bodyOf: (query) => ({ query }),
    linearBytes: async (url) =>
      ((await send(`${url}/v1/health`, "GET")) as { memory: { total: number } }).memory.total,
  },
  await orama("Orama hybrid", withVectors(tools), (query) => ({ query, vector: embed(query) })),
  await orama("Orama full-text", tools.map(rowOf), (query) => ({ query })),
];
const bucketOf = (side: Side): string => scratch(`r2-${sides.indexOf(side)}`);

async function store(side: Side): Promise<void> {
  rmSync(bucketOf(side), { recursive: true, force: true });
  const { url, stop } = await side.start({ r2Persist: bucketOf(side) });
  await send(url + PATH, "PUT", side.file);
  await stop();
}

async function timeSearch(side: Side, url: string, query = ""): Promise<number> {
  const body = JSON.stringify(side.bodyOf(query));
  const before = performance.now();
  const { hits } = (await send(`${url + PATH}/search`, "POST", body)) as { hits: unknown[] };
  if (hits.length === 0) throw new Error(`${side.name} found nothing`);
  return performance.now() - before;
}

/** The inspector slows a Worker down, so memory has a start of its own. */
async function memoryOf(side: Side): Promise<number> {
  const options = { r2Persist: bucketOf(side), inspectorPort: INSPECTOR_PORT };
  const { url, stop } = await side.start(options);
  await timeSearch(side, url, queries[0]);
  const inspector = await inspect(NAME);
  const bytes = (await inspector.heapBytes()) + ((await side.linearBytes?.(url)) ?? 0);
  inspector.close();
  await stop();
  return bytes;
}

for (const side of sides) await store(side);
const runs = sides.map((side) => ({ side, loading: [] as number[], searching: [] as number[] }));
for (const query of queries.slice(0, STARTS)) {
  for (const { side, loading, searching } of runs) {
    const before = performance.now();
    const { url, stop } = await side.start({ r2Persist: bucketOf(side) });
    loading.push(performance.now() - before);
    searching.push(await timeSearch(side, url, query));
    await stop();
  }
}

const milliseconds = (times: number[]): string => `${median(times).toFixed(0)} ms`;
const ours = median(runs[0]?.searching ?? []);
const rows: string[][] = [];
for (const { side, loading, searching } of runs) {
  const ratio = side === sides[0] ? "" : `**${(median(searching) / ours).toFixed(1)}×**`;
  const sizes = [side.file.length, await memoryOf(side)].map(megabytes);
  rows.push([side.name, ...sizes, milliseconds(loading), milliseconds(searching), ratio]);
}
const header = ["Worker", "File", "Memory", "Starting workerd", "The first search", "Ratio"];
publish("cold-start", table(header, rows));
