// Input just past each stated limit, given to the command under a cap on memory and time.
import { spawnSync } from "node:child_process";
import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { inRepository, scratch, written } from "./command.ts";
import { duration } from "./race.ts";
import { publish, table } from "./report.ts";

const MIB = 2 ** 20;
const MEMORY = 512 * MIB;
const SECONDS = 10;

const times = <T>(count: number, make: (at: number) => T): T[] =>
  Array.from({ length: count }, (_, at) => make(at));

const made: string[] = [];
function file(name: string, content: string | Buffer, size?: number): string {
  const path = scratch(`limit-${name}`);
  writeFileSync(path, content);
  if (size) truncateSync(path, size);
  made.push(path);
  return path;
}

const building = (...args: Parameters<typeof file>): string[] => [
  "build",
  file(...args),
  "-o",
  scratch("limit.sift"),
];
const tool = (fields: object): string => JSON.stringify({ name: "a", description: "b", ...fields });

function refBlowUp(): string {
  const ref = (level: number): object => ({ $ref: `#/components/schemas/s${level}` });
  const properties = (level: number): object =>
    Object.fromEntries(times(30, (at) => [`p${at}`, ref(level + 1)]));
  const body = { content: { "application/json": { schema: ref(0) } } };
  return JSON.stringify({
    openapi: "3.1.0",
    paths: Object.fromEntries(times(3000, (at) => [`/p${at}`, { post: { requestBody: body } }])),
    components: {
      schemas: Object.fromEntries(times(12, (at) => [`s${at}`, { properties: properties(at) }])),
    },
  });
}

const aliases = times(12, (at) => `a${at + 1}: &a${at + 1} [${times(10, () => `*a${at}`)}]`);
const [tools, trails] = [inRepository("catalogs/workplace"), inRepository("catalogs/trails.csv")];
const filter = (where: object): [string[], string] => [
  ["environment", trails],
  JSON.stringify({ tool: "filter", arguments: { where } }),
];
const signature = Buffer.from("89534946540d0a1a", "hex");
const example = (at: number): object => ({ query: `post ${at}`, gold: ["chat_post_message"] });

const cases: [string, string[], string?][] = [
  ["A source", building("source.json", "[", 1024 * MIB + 1)],
  ["An index", building("index.sift", signature, 2048 * MIB + 1)],
  ["A YAML file", building("large.yaml", `a: ${"b".repeat(64 * MIB)}`)],
  ["Records, in JSON Lines", building("records.jsonl", '{"a":1}\n'.repeat(4_000_001))],
  ["Records, in an array", building("records.json", `[${'{"a":1},'.repeat(4_000_001)}{}]`)],
  ["Records, in a table", building("rows.csv", `a,b\n${"1,2\n".repeat(4_000_001)}`)],
  ["Columns", building("wide.csv", `${times(4097, (at) => `c${at}`)}\n${times(4097, String)}\n`)],
  ["A record", building("record.json", tool({ description: "b ".repeat(2 * MIB) }))],
  ["A name", building("name.json", tool({ name: "a".repeat(1025) }))],
  ["Nesting, in JSON", building("deep.json", "[".repeat(MIB))],
  ["Nesting, in YAML", building("deep.yaml", `a: ${"[".repeat(MIB)}`)],
  ["`$ref`s", building("refs.json", refBlowUp())],
  ["YAML aliases", building("aliases.yaml", `a0: &a0 x\n${aliases.join("\n")}`)],
  [
    "A vector",
    [...building("vector.json", tool({ vector: times(8193, () => 1) })), "--model", "none"],
  ],
  ["A query", ["search", tools, "a ".repeat(16_385)]],
  ["k", ["search", tools, "mail", "-k", "1001"]],
  [
    "Examples",
    [
      "align",
      tools,
      "--examples",
      written("limit.jsonl", times(100_001, example)),
      "-o",
      scratch("limit.sift"),
    ],
  ],
  ["A question", ["ask", trails, "a ".repeat(1001)]],
  ["Steps", ["ask", trails, "how many?", "--max-steps", "101"]],
  ["A filter's conditions", ...filter({ and: times(201, () => ({ field: "id", op: "exists" })) })],
  ["Values of `in`", ...filter({ field: "id", op: "in", value: times(10_001, String) })],
];

const rows = cases.map(([limit, args, input]) => {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(
    "prlimit",
    [`--data=${MEMORY}`, inRepository("bin/toolsift"), ...args],
    { input, encoding: "utf8", timeout: SECONDS * 1000 },
  );
  const said = `${stdout}${stderr}`;
  if (!/the limit|at most|must be from/.test(said)) {
    console.error(`${limit} wasn't refused: ${said.slice(0, 300)}`);
    process.exitCode = 1;
  }
  return [limit, duration(performance.now() - start)];
});
for (const path of made) rmSync(path);
publish("limits", table(["Past the limit on", "Refused in"], rows));
