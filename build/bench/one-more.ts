// What one more example costs beside the first, and whether teaching one at a time ranks as well.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { built, inRepository, scratch, toolsift, written } from "./command.ts";
import { type Example, examplesOf, speedTools } from "./data.ts";
import { duration } from "./race.ts";
import { publish, table } from "./report.ts";

const MANY = 1000;
/** Enough more to include one training of the weights. */
const MORE = 101;

function native<Key extends string>(job: string, index: string, examples: Example[]) {
  const env = { ...process.env, LD_LIBRARY_PATH: inRepository(".cache/bin") };
  const args = [job, index, written("one-more.jsonl", examples)];
  const output = execFileSync(inRepository(".cache/bin/native"), args, { env });
  return JSON.parse(output.toString()) as Record<Key, number>;
}

/** Times the command on a copy of a saved file, which it writes over. */
function alignInPlace(index: string, examples: string): number {
  const copy = scratch("one-more-copy.sift");
  copyFileSync(index, copy);
  const start = performance.now();
  toolsift("align", copy, "--examples", examples, "-o", copy);
  return performance.now() - start;
}

const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length >> 1] ?? 0;

// ToolBench has too few train examples, so they repeat with a number that makes each request new.
const train = examplesOf("toolbench", "train");
const examples = Array.from({ length: Math.ceil((MANY + MORE) / train.length) }, (_, round) =>
  train.map(({ query, gold }) => ({ query: `${query} ${round}`, gold })),
)
  .flat()
  .slice(0, MANY + MORE);
const [plain, taught] = [scratch("one-more.sift"), scratch("one-more-taught.sift")];
const many = written("one-more-many.jsonl", examples.slice(0, MANY));
const one = written("one-more-one.jsonl", examples.slice(MANY, MANY + 1));
toolsift("build", written("one-more-tools.jsonl", speedTools()), "-o", plain);
toolsift("align", plain, "--examples", many, "-o", taught, "--fresh");

const inGo = native<"first" | "next" | "mean">("one-more", plain, examples);
const rounds = Array.from({ length: 9 }, () => ({
  first: alignInPlace(plain, one),
  next: alignInPlace(taught, one),
}));
const row = (label: string, first: number, next: number): string[] => [
  label,
  duration(first),
  duration(next),
  `**${(next / first).toFixed(1)}×**`,
];
publish(
  "one-more",
  table(
    ["Teaching", "The first example", "With 1,000 stored", "Ratio"],
    [
      row("`Index.Align`", inGo.first, inGo.next),
      row(`\`Index.Align\`, the mean of ${MORE} in turn`, inGo.first, inGo.mean),
      row(
        "`toolsift align`",
        median(rounds.map((r) => r.first)),
        median(rounds.map((r) => r.next)),
      ),
    ],
  ),
);

const scores = ["toollens", "metatool-single"].map((set) => {
  const all = examplesOf(set, "train");
  // A prime stride spreads the examples over a file that may be in order of tool.
  const spread = Array.from({ length: 2 * MANY }, (_, i) => all[(i * 7919) % all.length] ?? []);
  const ndcg = native<"plain" | "atOnce" | "singly">("singly", built(set, "fast"), spread.flat());
  return [set, ndcg.plain, ndcg.atOnce, ndcg.singly];
});
publish("singly", table(["nDCG@5", "No examples", "1,000 at once", "One at a time"], scores));
