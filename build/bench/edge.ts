// The Worker on workerd: beside one that runs Orama, from cold, and with the largest set.
import { readFileSync, rmSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { otherWorker, TOKEN, workerd } from "../../edge/test/hosts.js";
import { built, scratch, toolsift, written } from "./command.ts";
import { examplesOf, speedTools } from "./data.ts";
import { median, race } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";
import { embed, withVectors } from "./vectors.ts";

const INSPECTOR_PORT = 19229;
const COLD_STARTS = 5;

/** It is node:http and not fetch, whose own millisecond would count on both sides. */
async function send(
  url: string,
  method: string,
  body?: string | Buffer,
  more = {},
): Promise<unknown> {
  const headers = { authorization: `Bearer ${TOKEN}`, ...more };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { method, headers }, resolve).on("error", reject).end(body),
  );
  const value = await json(response);
  if (Number(response.statusCode) >= 300) throw new Error(JSON.stringify(value));
  return value;
}

const queries = examplesOf("toolbench", "test")
  .map(({ query }) => query)
  .slice(0, 100);
const search = (url: string, query = queries[0]): Promise<unknown> =>
  send(`${url}/v1/indexes/tools/search`, "POST", JSON.stringify({ query }));
const searchAll = async (url: string): Promise<void> => {
  for (const query of queries) await search(url, query);
};

async function speed(): Promise<string> {
  toolsift("build", written("speed.jsonl", speedTools()), "-o", scratch("speed.sift"));
  const ours = await workerd();
  await send(`${ours.url}/v1/indexes/tools`, "PUT", readFileSync(scratch("speed.sift")));
  const bundle = buildSync({
    entryPoints: ["orama-worker.ts"],
    bundle: true,
    write: false,
    format: "esm",
  });
  const theirs = await otherWorker(bundle.outputFiles[0]?.text);
  await send(theirs.url, "PUT", JSON.stringify(withVectors(speedTools())));
  const requests = queries.map((query) => JSON.stringify({ query, vector: embed(query) }));
  const warm = await race(
    queries.length,
    () => searchAll(ours.url),
    async () => {
      for (const body of requests) await send(theirs.url, "POST", body);
    },
  );
  await Promise.all([ours.stop(), theirs.stop()]);
  return table(
    ["Job", "Peer", "Toolsift", "The peer", "Ratio"],
    [["A warm search, end to end", "Orama hybrid", ...warm]],
  );
}

/** Each start is a new process, which finds the index in its bucket. */
async function cold(): Promise<string> {
  const r2Persist = scratch("r2");
  rmSync(r2Persist, { recursive: true, force: true });
  const times: [number[], number[]] = [[], []];
  for (let start = 0; start <= COLD_STARTS; start++) {
    const { url, stop } = await workerd({ r2Persist });
    const before = performance.now();
    await send(`${url}/v1/health`, "GET");
    const started = performance.now();
    if (start === 0) {
      await send(`${url}/v1/indexes/tools`, "PUT", readFileSync(scratch("speed.sift")));
    } else {
      await search(url);
      times[0].push(started - before);
      times[1].push(performance.now() - started);
    }
    await stop();
  }
  const [go, load] = times.map((values) => median(values).toFixed(0));
  return `From cold, Go starts in ${go} ms, and loading the set from R2 for the first search takes ${load} ms more.`;
}

async function memory(): Promise<string> {
  const file = readFileSync(built("toolbench-names", "fast"));
  const { url, stop, logs } = await workerd({ inspectorPort: INSPECTOR_PORT });
  const inspector = new WebSocket(`ws://127.0.0.1:${INSPECTOR_PORT}/core:user:toolsift0`);
  await new Promise((resolve, reject) =>
    Object.assign(inspector, { onopen: resolve, onerror: reject }),
  );
  const rows: string[][] = [];
  async function measure(stage: string): Promise<void> {
    const health = (await send(`${url}/v1/health`, "GET")) as { memory: { total: number } };
    const heap = await new Promise<number>((resolve) => {
      inspector.onmessage = ({ data }) => {
        const { id, result } = JSON.parse(data);
        if (id) resolve(result.totalSize + result.embedderHeapUsedSize + result.backingStorageSize);
      };
      inspector.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
    });
    rows.push([
      stage,
      megabytes(health.memory.total),
      megabytes(heap),
      `**${megabytes(health.memory.total + heap)}**`,
    ]);
  }
  await measure("Started");
  await send(`${url}/v1/indexes/tools`, "PUT", file);
  await measure(`Uploaded, ${megabytes(file.length)}`);
  await Promise.all(Array.from({ length: 10 }, () => searchAll(url)));
  await measure("After 1,000 searches, 10 at a time");
  await send(`${url}/v1/indexes/tools`, "PUT", file, { "if-match": "*" });
  await searchAll(url);
  await measure("Uploaded again in its place, and searched");
  inspector.close();
  await stop();
  if (JSON.stringify(logs).includes("died")) throw new Error("the Go instance died on the way");
  return table(["46,976 tools", "Linear memory", "JS heap", "Together"], rows);
}

publish("edge", `${await speed()}\n\n${await cold()}`);
publish("edge-memory", await memory());
