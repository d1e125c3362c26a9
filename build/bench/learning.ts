// What examples add. Policies are trained on train splits by `toolsift align`, and measured on test splits.
import { writeFileSync } from "node:fs";
import { built, evaluate, inRepository, MINILM, scratch, toolsift, written } from "./command.ts";
import { type Evaluation, type Example, examplesOf, TOOL_SETS } from "./data.ts";
import { plot } from "./plot.ts";
import { type Cell, mean, publish, table } from "./report.ts";

const SEEDS = [1, 2, 3, 4, 5];
const COUNTS = [0, 1, 10, 100, 1000];

/** The index that it returns is valid until the next call. */
function taught(index: string, examples: Example[], seed: number): string {
  const flags = ["--examples", written("examples.jsonl", examples), "--seed", String(seed)];
  toolsift("align", index, ...flags, "-o", scratch("taught.sift"));
  return scratch("taught.sift");
}

/** Each seed takes the next `count` examples of a train split, starting over at its end. */
function drawn(train: Example[], count: number, seed: number): Example[] {
  const start = ((seed - 1) * count) % train.length;
  return [...train, ...train].slice(start, start + count);
}

const ndcg = (result: Evaluation): number => result.metrics[0].ndcg;
const signed = (change: number): string =>
  `${change < -0.05 ? "−" : "+"}${Math.abs(change).toFixed(1)}`;

function sufficiency(results: Evaluation[]): string {
  const at = (depth: 0 | 1): number =>
    mean(results.map(({ metrics }) => metrics[depth].sufficiency));
  return `${at(0).toFixed(1)} / ${at(1).toFixed(1)}`;
}

function ablate(): void {
  const cases = [
    ["mtrb-restbench", "fast", "mtrb-metatool"],
    ["mtrb-metatool", "fast", "mtrb-restbench"],
    ["mtrb-restbench", MINILM, "mtrb-metatool"],
    ["mtrb-metatool", MINILM, "mtrb-restbench"],
  ] as const;
  const columns = cases.map(([set, model, other]) => {
    const [index, source] = [built(set, model), built(other, model)];
    const [train, test] = [examplesOf(set, "train"), examplesOf(set, "test")];
    const transferred = (seed: number): Evaluation => {
      const policy = toolsift("policy", "export", taught(source, examplesOf(other, "train"), seed));
      writeFileSync(scratch("policy.json"), policy);
      toolsift(
        "policy",
        "apply",
        index,
        "--policy",
        scratch("policy.json"),
        "-o",
        scratch("applied.sift"),
      );
      return evaluate(scratch("applied.sift"), test);
    };
    return [
      [evaluate(index, test, "--mode", "vector")],
      [evaluate(index, test)],
      train.map((example) => evaluate(taught(index, [example], 1), test)),
      SEEDS.map((seed) => evaluate(taught(index, train, seed), test)),
      SEEDS.map(transferred),
    ].map(sufficiency);
  });
  const stages = [
    "Cosine alone",
    "The ranker, with no examples",
    "With DPO on 1 example",
    "**With DPO on 10 examples**",
    "With the other set's policy of 10",
  ];
  const header = cases.map(([set, model]) => `${set}, ${model === MINILM ? "MiniLM" : model}`);
  const rows = stages.map((stage, i) => [stage, ...columns.map((column) => column[i] ?? "")]);
  publish("ablation", table(["S@5 / S@10", ...header], rows));
}

function sweep(): void {
  const lines: [string, number[]][] = [];
  const rows = TOOL_SETS.map((set): Cell[] => {
    const index = built(set, "fast");
    const [train, test] = [examplesOf(set, "train"), examplesOf(set, "test")];
    const untaughtChanges: number[] = [];
    const measure = (count: number, seed: number): number => {
      const examples = drawn(train, count, seed);
      const aligned = taught(index, examples, seed);
      const tools = new Set(examples.flatMap((example) => example.gold));
      const untaught = test.filter((example) => !example.gold.some((id) => tools.has(id)));
      if (count === 10 && untaught.length > 0) {
        const change = ndcg(evaluate(aligned, untaught)) - ndcg(evaluate(index, untaught));
        untaughtChanges.push(...untaught.map(() => change));
      }
      return ndcg(evaluate(aligned, test));
    };
    const scores = COUNTS.filter((count) => count <= train.length).map((count) =>
      count === 0 ? ndcg(evaluate(index, test)) : mean(SEEDS.map((seed) => measure(count, seed))),
    );
    lines.push([set, scores]);
    const queries = (untaughtChanges.length / SEEDS.length).toFixed(0);
    const untaught =
      untaughtChanges.length > 0 ? `${signed(mean(untaughtChanges))} (${queries})` : "none";
    return [set, ...COUNTS.map((_, i) => scores[i] ?? ""), untaught];
  });
  publish("learning", table(["Examples", ...COUNTS.map(String), "Untaught at 10 (queries)"], rows));
  plot(inRepository("docs/learning.svg"), COUNTS, lines);
}

ablate();
sweep();
