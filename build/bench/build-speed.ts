// Building the 10,000-tool set through the npm package, beside MiniSearch with its default options.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import MiniSearch from "minisearch";
import type { Toolsift } from "../../web/src/engine.ts";
import { speedTools } from "./data.ts";
import { duration, median, timed } from "./race.ts";
import { publish, table } from "./report.ts";

const ROUNDS = 11;
const WARM_UPS = 2;

const { build }: Toolsift = await import(new URL("../../web/dist/node.js", import.meta.url).href);
const tools = speedTools();

const jobs = {
  ours: async () => (await build(tools)).dispose(),
  theirs: () => new MiniSearch({ fields: ["name", "description"] }).addAll(tools),
};
type Side = keyof typeof jobs;

async function once(side: Side): Promise<number> {
  const start = performance.now();
  await jobs[side]();
  return performance.now() - start;
}

function inNewProcess(side: Side): number {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), side];
  return Number(execFileSync(process.execPath, args).toString());
}

async function row(label: string, time: (side: Side) => number | Promise<number>) {
  const times: Record<Side, number[]> = { ours: [], theirs: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const side of ["ours", "theirs"] as const) times[side].push(await time(side));
  }
  const [ours, theirs] = [median(times.ours), median(times.theirs)];
  return [label, duration(ours), duration(theirs), `**${(ours / theirs).toFixed(1)}×**`];
}

const side = process.argv[2] as Side | undefined;
if (side) {
  console.log(await once(side));
} else {
  const first = await row("The first in a process", inNewProcess);
  for (let i = 0; i < WARM_UPS; i++) for (const job of Object.values(jobs)) await job();
  const later = await row("A later one", (side) => timed(jobs[side]));
  const header = ["Build", "Toolsift", "MiniSearch", "Times as long"];
  publish("build-speed", table(header, [first, later]));
}
