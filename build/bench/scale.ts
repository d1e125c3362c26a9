// How the cost of a filter and an aggregate grows from 10,000 documents to 100,000, in the module.
import { dataFile, jsonLines, readLines } from "./data.ts";
import { Guest } from "./guest.ts";
import { race } from "./race.ts";
import { publish, table } from "./report.ts";

const documents = readLines<object>(dataFile("docs", "selfhosted", "corpus.jsonl"));

async function toolsOver(size: number): Promise<(where: object, aggregate: object) => void> {
  const copies = Array.from({ length: size }, (_, id) => ({
    ...documents[id % documents.length],
    id,
  }));
  const guest = await Guest.start();
  const index = guest.open("build", { sources: [{ label: "copies" }] }, jsonLines(copies));
  return (where, aggregate) => {
    const toolbox = guest.open("toolbox", { index });
    guest.do("callTool", { toolbox, name: "filter", arguments: { where } });
    guest.do("callTool", { toolbox, name: "aggregate", arguments: { set: "s1", ...aggregate } });
    guest.do("close", { handle: toolbox });
  };
}

const fields = {
  and: [
    { field: "platforms", value: "Docker" },
    { field: "stars", op: "gt", value: 1000 },
    { field: "updated_at", op: "gte", value: "2026" },
  ],
};
const jobs: [string, object, object][] = [
  ["Three fields, then an average", fields, { op: "average", field: "stars" }],
  ["Three fields, then the top 10", fields, { op: "top_k", field: "stars", k: 10 }],
  ["Three fields, then groups", fields, { op: "group_by", by: "tags" }],
  ["Three fields, then a sort", fields, { op: "sort", field: "stars" }],
  ["A phrase, then a count", { op: "contains", value: "open source" }, { op: "count" }],
];

const REPEATS = 20;
const [small, large] = [await toolsOver(10_000), await toolsOver(100_000)];
const rows = [];
for (const [job, where, aggregate] of jobs) {
  const repeated = (run: typeof small) => (): void => {
    for (let i = 0; i < REPEATS; i++) run(where, aggregate);
  };
  rows.push([job, ...(await race(REPEATS, repeated(small), repeated(large)))]);
}
publish("scale", table(["Job", "10,000", "100,000", "Ratio"], rows));
