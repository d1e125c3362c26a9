// The Worker on workerd: beside one that runs Orama, and with the largest set.
import { readFileSync } from "node:fs";
import { otherWorker, workerd } from "../../edge/test/hosts.js";
import { built, scratch, toolsift, written } from "./command.ts";
import { examplesOf, speedTools } from "./data.ts";
import { race } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";
import { embed, withVectors } from "./vectors.ts";
import { bundled, INSPECTOR_PORT, inspect, send } from "./workers.ts";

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
  const theirs = await otherWorker(bundled("orama-worker.ts"));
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

async function memory(): Promise<string> {
  const file = readFileSync(built("toolbench-names", "fast"));
  const { url, stop, logs } = await workerd({ inspectorPort: INSPECTOR_PORT });
  const inspector = await inspect("toolsift0");
  const rows: string[][] = [];
  async function measure(stage: string): Promise<void> {
    const health = (await send(`${url}/v1/health`, "GET")) as { memory: { total: number } };
    const heap = await inspector.heapBytes();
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

publish("edge", await speed());
publish("edge-memory", await memory());
