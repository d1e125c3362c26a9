// Accuracy with MiniLM and no examples, on the test splits.
import { built, evaluate, MINILM, written } from "./command.ts";
import { examplesOf, readLines, TOOL_SETS, type Tool, toolsFile } from "./data.ts";
import { publish, table, withMean } from "./report.ts";

const PAPER = { "mtrb-restbench": "15.56 / 34.44", "mtrb-metatool": "81.11 / 84.44" };

const alone = Object.entries(PAPER).map(([set, paper]) => {
  const texts = readLines<Tool>(toolsFile(set)).map(({ id, description }) => ({
    id,
    text: description,
  }));
  const flags = ["--model", MINILM, "--mode", "vector"];
  const { metrics } = evaluate(
    written("descriptions.jsonl", texts),
    examplesOf(set, "test"),
    ...flags,
  );
  return [set, metrics.map((at) => at.sufficiency.toFixed(2)).join(" / "), paper];
});
publish("encoder-alone", table(["Set", "S@5 / S@10", "The paper's"], alone));

const rows = TOOL_SETS.map((set): [string, ...number[]] => {
  const { metrics, noMatch } = evaluate(built(set, MINILM), examplesOf(set, "test"));
  return [set, metrics[0].ndcg, metrics[0].sufficiency, metrics[1].sufficiency, noMatch];
});
publish("encoder", table(["Set", "nDCG@5", "S@5", "S@10", "`noMatch`, %"], withMean(rows)));
