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

const guest = await Guest.start();
const fast = guest.open("openModel", {}, fastModel);

function build(path: string, model: number): number {
  return guest.open("build", { model, sources: [{ label: "set" }] }, readFileSync(path));
}

function evaluate(index: number, rows: Example[], mode?: string): Evaluation {
  const examples = rows.map(({ query, gold }) => ({ query, gold }));
  return guest.do("evaluate", { index, examples, mode });
}

/** nDCG@5 of BM25, MiniSearch and Orama, from the table that comes with the data. */
function baselines(set: string): number[] {
  const lines = readFileSync(dataFile("README.md"), "utf8").split("\n");
  const cells = lines.find((line) => line.startsWith(`| ${set} |`))?.split("|") ?? [];
  return [3, 5, 6].map((column) => Number(cells[column]));
}

const onTopic: number[] = [];
const rows = TOOL_SETS.map((set): [string, ...number[]] => {
  const index = build(toolsFile(set), fast);
  const examples = examplesOf(set, "test");
  const { metrics, noMatch } = evaluate(index, examples);
  const keywords = evaluate(index, examples, "keyword").metrics[0].ndcg;
  onTopic.push(noMatch);
  const [at5, at10] = metrics;
  return [set, at5.ndcg, keywords, ...baselines(set), at5.sufficiency, at10.sufficiency];
});
const header = [
  "Set",
  "**Toolsift**",
  "Keywords only",
  "BM25",
  "MiniSearch",
  "Orama",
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
