// Accuracy with no examples, on the test splits, through the module.
import { readFileSync } from "node:fs";
import {
  dataFile,
  type Evaluation,
  type Example,
  examplesOf,
  readLines,
  TOOL_SETS,
  toolsFile,
} from "./data.ts";
import { fastModel, Guest } from "./guest.ts";
import { mean, publish, table, withMean } from "./report.ts";
import { type Finder, finders } from "./rivals.ts";

const K = 5;
const guest = await Guest.start();
const fast = guest.open("openModel", {}, fastModel);

function build(path: string, model: number): number {
  return guest.open("build", { model, sources: [{ label: "set" }] }, readFileSync(path));
}

function evaluate(index: number, rows: Example[], mode?: string): Evaluation {
  const examples = rows.map(({ query, gold }) => ({ query, gold }));
  return guest.do("evaluate", { index, examples, mode });
}

/** nDCG@5 of BM25, from the table that comes with the data. */
function bm25(set: string): number {
  const lines = readFileSync(dataFile("README.md"), "utf8").split("\n");
  return Number(lines.find((line) => line.startsWith(`| ${set} |`))?.split("|")[3]);
}

async function ndcgOf(find: Finder, examples: Example[]): Promise<number> {
  const dcg = (ids: string[], gold: string[]): number =>
    ids.slice(0, K).reduce((sum, id, at) => sum + Number(gold.includes(id)) / Math.log2(at + 2), 0);
  const scores: number[] = [];
  for (const { query, gold } of examples) {
    scores.push((100 * dcg(await find(query), gold)) / dcg([...new Set(gold)], gold));
  }
  return mean(scores);
}

const onTopic: number[] = [];
const rows: [string, ...number[]][] = [];
let peers: Record<string, Finder> = {};
for (const set of TOOL_SETS) {
  const index = build(toolsFile(set), fast);
  const examples = examplesOf(set, "test");
  const { metrics, noMatch } = evaluate(index, examples);
  const keywords = evaluate(index, examples, "keyword").metrics[0].ndcg;
  onTopic.push(noMatch);
  peers = await finders(readLines(toolsFile(set)), K);
  const theirs = [bm25(set)];
  for (const find of Object.values(peers)) theirs.push(await ndcgOf(find, examples));
  const [at5, at10] = metrics;
  rows.push([set, at5.ndcg, keywords, ...theirs, at5.sufficiency, at10.sufficiency]);
}
const header = [
  "Set",
  "**Toolsift**",
  "Keywords only",
  "BM25",
  ...Object.keys(peers),
  "S@5",
  "S@10",
];
publish("quality", table(header, withMean(rows)));

const scifact = evaluate(
  build(dataFile("docs", "scifact", "corpus.jsonl"), 0),
  readLines(dataFile("docs", "scifact", "test.jsonl")),
);
publish(
  "scifact",
  `SciFact, keywords only: nDCG@10 **${(scifact.metrics[1].ndcg / 100).toFixed(3)}**.`,
);

const offTopic = (
  [
    ["mtrb-restbench", "mcp-github"],
    ["seal-tools", "mtrb-restbench"],
  ] as const
).map(([asked, of]): [string, number] => {
  const index = build(toolsFile(of), fast);
  const refused = examplesOf(asked, "test").map(({ query }) =>
    guest.do<{ noMatch: boolean }>("search", { index, query }).noMatch ? 100 : 0,
  );
  return [`Off topic: queries of ${asked} against ${of}`, mean(refused)];
});
publish(
  "nomatch",
  table(
    ["Queries", "`noMatch`, %"],
    [
      ["On topic: mean of the nine sets", mean(onTopic)],
      ["On topic: the worst set", Math.max(...onTopic)],
      ...offTopic,
    ],
  ),
);
