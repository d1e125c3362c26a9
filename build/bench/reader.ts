// The answers that an extractive reader gives to multi-hop questions.
import type { AnswerMetrics } from "../../web/src/types.ts";
import { toolsift } from "./command.ts";
import { dataFile } from "./data.ts";
import { publish, table } from "./report.ts";

const READER = "distilbert/distilbert-base-cased-distilled-squad";

function measure(set: string): AnswerMetrics[] {
  const [corpus, test] = [
    dataFile("docs", set, "corpus.jsonl"),
    dataFile("docs", set, "test.jsonl"),
  ];
  return JSON.parse(toolsift("eval", corpus, "--queries", test, "--reader", READER, "--json"))
    .answers;
}

publish(
  "reader",
  table(
    ["Set", "Questions", "Answer F1", "Exact", "Declined", "Not exact"],
    ["hotpotqa", "2wiki"].flatMap((set) =>
      measure(set).map((a) => [
        a.type === "all" ? `**${set}**` : a.type,
        String(a.questions),
        ...[a.answerF1, a.exact, a.declined, a.wrong],
      ]),
    ),
  ),
);
