// How time and memory grow with the number of records, and exact search beside kelindar/search.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { inRepository, scratch, written } from "./command.ts";
import { examplesOf, readLines, type Tool, toolsFile } from "./data.ts";
import { fastModel, Guest } from "./guest.ts";
import { duration, timed } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";

type Costs = Record<"build" | "buildPeak" | "open" | "search" | "searchPeak", number>;

const real = ["toolbench", "mcp-toucan", "seal-tools"].flatMap((set) =>
  readLines<Tool>(toolsFile(set)),
);
const names = readLines<Tool>(toolsFile("toolbench-names"));
const examples = examplesOf("toolbench", "test").slice(0, 200);
const queries = written("growth-queries.jsonl", examples);

/** Record i is a real tool, with another's name after its description, so that no two are alike. */
function recordsFile(count: number): string {
  const path = scratch("growth.jsonl");
  writeFileSync(path, "");
  for (let from = 0; from < count; from += 1000) {
    const lines = Array.from({ length: 1000 }, (_, at) => {
      const id = from + at;
      const tool = real[(id * 7919) % real.length];
      const description = `${tool?.description ?? ""} ${names[(id * 104729) % names.length]?.name}`;
      const group = `${tool?.group ?? ""}${Math.floor(id / real.length)}`;
      return `${JSON.stringify({ ...tool, id: String(id), description, group })}\n`;
    });
    appendFileSync(path, lines.join(""));
  }
  return path;
}

function native<T>(...args: string[]): T {
  const env = { ...process.env, LD_LIBRARY_PATH: inRepository(".cache/bin") };
  return JSON.parse(execFileSync(inRepository(".cache/bin/native"), args, { env }).toString());
}

async function inModule(records: string, file: Uint8Array): Promise<Costs> {
  const [builder, guest] = [await Guest.start(), await Guest.start()];
  const source = readFileSync(records);
  const params = { model: builder.open("openModel", {}, fastModel), sources: [{ label: "tools" }] };
  const start = performance.now();
  builder.open("build", params, source);
  const build = performance.now() - start;
  const model = guest.open("openModel", {}, fastModel);
  const index = guest.open("open", { model }, file);
  const all = await timed(() => examples.map(({ query }) => guest.do("search", { index, query })));
  const [buildPeak, searchPeak] = [builder.memoryBytes, guest.memoryBytes];
  const open = await timed(() =>
    guest.do("close", { handle: guest.open("open", { model }, file) }),
  );
  return { build, buildPeak, open, search: all / examples.length, searchPeak };
}

const cells = (costs: Costs): string[] => [
  duration(costs.build),
  megabytes(costs.buildPeak),
  duration(costs.open),
  duration(costs.search),
  megabytes(costs.searchPeak),
];

/** speed.ts publishes the module's search time and memory for 10,000 tools, so those cells stay empty. */
function moduleCells(count: number, costs: Costs): string[] {
  if (count !== 10_000) return cells(costs);
  return [duration(costs.build), "", duration(costs.open), "", ""];
}

const rows: Record<"module" | "native" | "exact", string[][]> = {
  module: [],
  native: [],
  exact: [],
};
await inModule(recordsFile(1000), readFileSync(inRepository("core/testdata/v1/tools.sift"))); // warms V8
for (const count of [1000, 10_000, 100_000, 1_000_000]) {
  const [records, index, label] = [
    recordsFile(count),
    scratch("growth.sift"),
    count.toLocaleString("en"),
  ];
  const costs = {
    ...native<Costs>("build", records, index),
    ...native<Costs>("search", index, queries),
  };
  const sizes = [label, megabytes(statSync(index).size)];
  rows.native.push(["Native", ...sizes, ...cells(costs), ""]);
  if (count <= 100_000) {
    const inNode = moduleCells(count, await inModule(records, readFileSync(index)));
    rows.module.push(["Module", ...sizes, ...inNode, duration(native("wazero", index, queries))]);
  }
  if (count === 10_000 || count === 100_000) {
    const { recall, ours, theirs } = native<Record<"recall" | "ours" | "theirs", number>>(
      "exact",
      records,
      queries,
    );
    rows.exact.push([
      label,
      `**${recall.toFixed(1)}%**`,
      duration(ours),
      duration(theirs),
      `**${(theirs / ours).toFixed(1)}×**`,
    ]);
  }
  for (const path of [records, index]) rmSync(path);
}
const header = [
  "Host",
  "Records",
  "File",
  "Building",
  "Its peak",
  "Opening",
  "A search",
  "Their peak",
  "A search in wazero",
];
publish("growth", table(header, [...rows.module, ...rows.native]));
publish(
  "exact",
  table(["Vectors", "Recall of its top 10", "Toolsift", "kelindar/search", "Ratio"], rows.exact),
);
