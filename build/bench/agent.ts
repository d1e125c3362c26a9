// The built-in policy on tables and multi-hop questions, and what each part of a look-up adds.
import type { AnswerMetrics } from "../../web/src/types.ts";
import { inRepository, scratch, toolsift } from "./command.ts";
import { dataFile, type Example, readLines } from "./data.ts";
import { type Cell, mean, publish, table } from "./report.ts";

const HOPS = ["hotpotqa", "2wiki"];
const TABLES = ["movies", "selfhosted"];
const SETS = [...HOPS, ...TABLES];
const TOOLS = ["semantic_search", "keyword_search", "filter", "aggregate"];
const SEEDS = [1, 2, 3];

const testFile = (set: string): string => dataFile("docs", set, "test.jsonl");
const indexOf = (set: string): string => scratch(`${set}.sift`);
for (const set of SETS)
  toolsift("build", dataFile("docs", set, "corpus.jsonl"), "-o", indexOf(set));

/** The figures for all questions, then for each type. `weights` names a file that the Makefile fitted. */
function measure(
  set: string,
  weights?: string,
  ...flags: string[]
): [AnswerMetrics, ...AnswerMetrics[]] {
  const index = weights ? scratch("weighted.sift") : indexOf(set);
  if (weights) {
    const policy = inRepository(`.cache/agent/${weights}.json`);
    toolsift("policy", "apply", "--fresh", indexOf(set), "--policy", policy, "-o", index);
  }
  const output = toolsift("eval", index, "--queries", testFile(set), "--json", ...flags);
  return JSON.parse(output).answers;
}

publish(
  "hops",
  table(
    ["Set", "Questions", "Recall@5", "Recall@10", "Document F1", "Calls"],
    HOPS.flatMap((set) =>
      measure(set).map((a) => [
        a.type === "all" ? `**${set}**` : a.type,
        String(a.questions),
        ...a.recall,
        a.documentF1,
        a.calls,
      ]),
    ),
  ),
);

const answerRow = (name: string, a: AnswerMetrics): Cell[] => [
  name,
  String(a.questions),
  ...[a.exact, a.wrong, a.answerF1, a.documentF1, a.calls],
];
publish(
  "answers",
  table(
    ["Set", "Questions", "Exact", "Wrong", "Answer F1", "Document F1@20", "Calls"],
    TABLES.flatMap((set) =>
      measure(set).map((a) => answerRow(a.type === "all" ? `**${set}**` : a.type, a)),
    ),
  ),
);

type Summary = Pick<AnswerMetrics, "recall" | "calls" | "reward">;

/** One hybrid search gives no answer, and cites its best five. */
function oneSearch(set: string): Summary {
  const lines = toolsift("search", indexOf(set), "--queries", testFile(set), "--json").split("\n");
  const scores = readLines<Example>(testFile(set)).map(({ gold }, i) => {
    const hits: { id: string }[] = JSON.parse(lines[i] ?? "").hits;
    const found = hits.filter(({ id }) => gold.includes(id)).length;
    return { recall: found / (gold.length || 1), f1: (2 * found) / (hits.length + gold.length) };
  });
  const recall = 100 * mean(scores.map((score) => score.recall));
  return { recall: [recall, recall], calls: 1, reward: mean(scores.map(({ f1 }) => f1)) };
}

/** Each run gives a summary of each set. */
function ablationRow(name: string, runs: ((set: string) => Summary)[]): Cell[] {
  const results = runs.map((run) => HOPS.map(run));
  const rewards = results.map((sets) => mean(sets.map(({ reward }) => reward)));
  const headline = (_: string, at: number): number =>
    mean(results.map((sets) => sets[at]?.recall[0] ?? 0));
  const bySeed = runs.length > 1 ? ` (${rewards.map((r) => r.toFixed(3)).join(", ")})` : "";
  const calls = mean(results.flat().map((summary) => summary.calls));
  return [name, ...HOPS.map(headline), calls, `**${mean(rewards).toFixed(3)}**${bySeed}`];
}

const stage = (name: string, file: string): Cell[] =>
  ablationRow(
    name,
    SEEDS.map((seed) => (set) => measure(set, `${seed}-${file}`)[0]),
  );
const without = (tool: string): Cell[] => {
  const others = TOOLS.filter((other) => other !== tool).join();
  return ablationRow(`Without ${tool}`, [(set) => measure(set, "", "--tools", others)[0]]);
};
publish(
  "agent-ablation",
  table(
    ["", "hotpotqa R@5", "2wiki R@5", "Calls", "Reward"],
    [
      ablationRow("One search", [oneSearch]),
      stage("Untrained", "untrained"),
      stage("Supervised", "supervised"),
      stage("Supervised + RLOO", "rloo"),
      ablationRow("The default weights", [(set) => measure(set)[0]]),
      ...TOOLS.map(without),
    ],
  ),
);
