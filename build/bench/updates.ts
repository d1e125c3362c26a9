// A small change and then a search, beside a whole build, through the npm package.
import type { Toolsift } from "../../web/src/engine.ts";
import type { Index } from "../../web/src/search-index.ts";
import type { Change } from "../../web/src/types.ts";
import { examplesOf, speedTools, type Tool } from "./data.ts";
import { duration, median } from "./race.ts";
import { publish, table } from "./report.ts";

const CHANGES = 60;
const SMALL = 10;

const { build }: Toolsift = await import(new URL("../../web/dist/node.js", import.meta.url).href);
const tools = speedTools();
const queries = examplesOf("toolbench", "test").map((example) => example.query);

const copyOf = (tool: Tool, mark: string): Tool => ({
  ...tool,
  id: `${tool.id}-${mark}`,
  group: `${tool.group} ${mark}`,
});
const small = (n: number): Tool[] =>
  tools.slice(n * 160, n * 160 + SMALL).map((tool) => copyOf(tool, `new${n}`));
const edited = (n: number): Tool[] =>
  tools.slice(n * 160, n * 160 + 1).map((tool) => ({ ...tool, description: `Edit ${n}.` }));

const changes: Record<string, (n: number) => Change> = {
  "Add a source of ten tools": (n) => ({ replace: [{ label: `added${n}`, data: small(n) }] }),
  "Replace one": (n) => ({ replace: [{ label: "replaced", data: small(n) }] }),
  "Change a tool of the large source": (n) => ({ upsert: [{ label: "tools", data: edited(n) }] }),
};

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const large = Array.from({ length: 9 }, (_, n) => tools.map((tool) => copyOf(tool, `c${n}`)));
const built = (data: Tool[]): Promise<Index> => build({ label: "tools", data });
const buildTimes = [];
for (let round = 0; round < 5; round++) {
  buildTimes.push(await time(async () => (await built(tools)).dispose()));
}
const buildTime = median(buildTimes);
const indexes = [await built(tools), await built([...tools, ...large.flat()])];
for (const index of indexes) for (const query of queries) await index.search(query);

const rows = [];
for (const [label, change] of Object.entries(changes)) {
  const times: number[][] = indexes.map(() => []);
  for (let n = 0; n < CHANGES; n++) {
    for (const [at, index] of indexes.entries()) {
      const work = () => index.update(change(n)).then(() => index.search(queries[n] ?? ""));
      times[at]?.push(await time(work));
    }
  }
  const [at10 = 0, at100 = 0] = times.map(median);
  const ratios = [`**${(buildTime / at10).toFixed(0)}×**`, `**${(at100 / at10).toFixed(1)}×**`];
  rows.push([label, duration(at10), duration(Math.max(...(times[0] ?? []))), ...ratios]);
}
const header = ["Change", "Median", "Slowest", "Faster than a build", "At 100,000 tools"];
publish("updates", `${table(header, rows)}\n\nA build took ${duration(buildTime)}.`);
