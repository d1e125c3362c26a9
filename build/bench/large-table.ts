// The command's time and peak memory for a large CSV file, against those for a tenth of it.
import { spawnSync } from "node:child_process";
import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { inRepository, scratch } from "./command.ts";
import { duration } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";

const firstNames = "Ana Ben Carla Dev Elif Femi Grace Hugo Ines Jon Kira Liam".split(" ");
const lastNames = "Anderson Bergman Carlton Dalby Holmwood Lindley Norford Rossini".split(" ");
const cities = "Lisbon Oslo Denver Austin Leeds Lyon Porto Turin Osaka Perth".split(" ");
const products = ["Steel kettle", "Oak desk", "Compact lamp", "Wireless speaker", "Travel bag"];
const words = `left at the front door customer asked for gift wrap call before delivery
  box arrived damaged repeat order paid late fragile items urgent`.split(/\s+/);

let seed = 1;
function below(limit: number): number {
  seed = (seed * 48271) % (2 ** 31 - 1);
  return seed % limit;
}
const oneOf = (choices: string[]): string => choices[below(choices.length)] ?? "";

function order(id: number): string {
  const [quantity, cents] = [1 + below(8), 199 + below(30_000)];
  const cells = [
    `ORD-${1_000_000 + id}`,
    new Date(Date.UTC(2020, 0, 1 + below(1800))).toISOString().slice(0, 10),
    `${oneOf(firstNames)} ${oneOf(lastNames)}`,
    oneOf(cities),
    oneOf(products),
    oneOf(["web", "store", "phone"]),
    quantity,
    (cents / 100).toFixed(2),
    ((quantity * cents) / 100).toFixed(2),
    oneOf(["yes", "no"]),
    Array.from({ length: 4 + below(5) }, () => oneOf(words)).join(" "),
  ];
  return `${cells.join(",")}\n`;
}

// Node can't read a child's peak memory, and Python can.
const measure = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`;

function build(rows: number): { cells: string[]; time: number; peak: number } {
  const [csv, index] = [scratch("orders.csv"), scratch("orders.sift")];
  writeFileSync(csv, "id,date,customer,city,product,channel,quantity,price,total,paid,note\n");
  for (let from = 0; from < rows; from += 1000) {
    const lines = Array.from({ length: 1000 }, (_, at) => order(((from + at) * 7919) % rows));
    appendFileSync(csv, lines.join(""));
  }
  const command = [inRepository("bin/toolsift"), "build", csv, "-o", index];
  const start = performance.now();
  const run = spawnSync("python3", ["-c", measure, ...command], { encoding: "utf8" });
  if (run.status !== 0) throw run.error ?? new Error(run.stderr);
  const [time, peak] = [performance.now() - start, Number(run.stdout)];
  const sizes = [csv, index].map((path) => megabytes(statSync(path).size));
  for (const path of [csv, index]) rmSync(path);
  const cells = [rows.toLocaleString("en"), ...sizes, duration(time), megabytes(peak)];
  return { cells, time, peak };
}

const rows = Number(process.argv[2] ?? 1_000_000);
const [small, large] = [build(rows / 10), build(rows)];
const ratios = [large.time / small.time, large.peak / small.peak].map(
  (ratio) => `**${ratio.toFixed(1)}×**`,
);
publish(
  "large-table",
  table(
    ["Rows", "CSV file", "Index", "Building", "Its peak"],
    [small.cells, large.cells, ["Ratio", "", "", ...ratios]],
  ),
);
