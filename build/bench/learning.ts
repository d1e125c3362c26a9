// What examples add. Policies are trained on train splits by `toolsift align`, and measured on test splits.
import { writeFileSync } from "node:fs";
import { built, evaluate, inRepository, scratch, toolsift, written } from "./command.ts";
import { type Evaluation, type Example, examplesOf, TOOL_SETS } from "./data.ts";
import { plot } from "./plot.ts";
import { type Cell, mean, publish, table } from "./report.ts";

const SEEDS = [1, 2, 3];
const COUNTS = [0, 1, 10, 100, 1000];

/** The index that it returns is valid until the next call. */
function taught(index: string, examples: Example[], seed: number): string {
  const flags = ["--examples", written("examples.jsonl", examples), "--seed", String(seed)];
  toolsift("align", index, ...flags, "--fresh", "-o", scratch("taught.sift"));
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
    ["mtrb-restbench", "precise", "mtrb-metatool"],
    ["mtrb-metatool", "precise", "mtrb-restbench"],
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
        "--fresh",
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
  const header = cases.map(([set, model]) => `${set}, ${model}`);
  const rows = stages.map((stage, i) => [stage, ...columns.map((column) => column[i] ?? "")]);
  publish("ablation", table(["S@5 / S@10", ...header], rows));
}

/** Up to ten examples that all need the tool that the seed's example needs first. */
function narrow(train: Example[], seed: number): Example[] {
  const tool = drawn(train, 1, seed)[0]?.gold[0] ?? "";
  return train.filter((example) => example.gold.includes(tool)).slice(0, 10);
}

/** The change in nDCG@5 for the queries that need none of the examples' tools, and their mean number. */
function untaughtChange(index: string, test: Example[], draw: (seed: number) => Example[]): string {
  const changes = SEEDS.flatMap((seed) => {
    const examples = draw(seed);
    const tools = new Set(examples.flatMap((example) => example.gold));
    const untaught = test.filter((example) => !example.gold.some((id) => tools.has(id)));
    if (untaught.length === 0) return [];
    const after = ndcg(evaluate(taught(index, examples, seed), untaught));
    const change = after - ndcg(evaluate(index, untaught));
    return untaught.map(() => change);
  });
  const queries = (changes.length / SEEDS.length).toFixed(0);
  return changes.length > 0 ? `${signed(mean(changes))} (${queries})` : "none";
}

function sweep(): void {
  const lines: [string, number[]][] = [];
  const rows = TOOL_SETS.map((set): Cell[] => {
    const index = built(set, "fast");
    const [train, test] = [examplesOf(set, "train"), examplesOf(set, "test")];
    const measure = (count: number, seed: number): number =>
      ndcg(evaluate(taught(index, drawn(train, count, seed), seed), test));
    const scores = COUNTS.filter((count) => count <= train.length).map((count) =>
      count === 0 ? ndcg(evaluate(index, test)) : mean(SEEDS.map((seed) => measure(count, seed))),
    );
    lines.push([set, scores]);
    return [
      set,
      ...COUNTS.map((_, i) => scores[i] ?? ""),
      untaughtChange(index, test, (seed) => drawn(train, 10, seed)),
      untaughtChange(index, test, (seed) => narrow(train, seed)),
    ];
  });
  const untaught = ["Untaught at 10 (queries)", "Untaught, narrow examples (queries)"];
  publish("learning", table(["Examples", ...COUNTS.map(String), ...untaught], rows));
  plot(inRepository("docs/learning.svg"), COUNTS, lines);
}

ablate();
sweep();
