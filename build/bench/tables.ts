// How often the built-in policy is right, declines or is wrong, on tables that it wasn't trained on.
import { writeFileSync } from "node:fs";
import type { AnswerMetrics } from "../../web/src/types.ts";
import { scratch, toolsift, written } from "./command.ts";
import { dataFile, readLines } from "./data.ts";
import { type Cell, publish, table } from "./report.ts";

const TABLES = ["airports", "gapminder", "majors", "weather"];

type Tally = Pick<AnswerMetrics, "questions" | "exact" | "declined" | "wrong">;

const measure = (corpus: string, queries: string): Tally =>
  JSON.parse(toolsift("eval", corpus, "--queries", queries, "--json")).answers[0];

function row(name: string, tallies: Tally[]): Cell[] {
  const questions = tallies.reduce((sum, tally) => sum + tally.questions, 0);
  const share = (kind: keyof Tally): number =>
    tallies.reduce((sum, tally) => sum + tally[kind] * tally.questions, 0) / questions;
  return [name, String(questions), share("exact"), share("declined"), share("wrong")];
}

/** A table that the command refuses counts as declining all its questions. */
function wikiTables(): Tally[] {
  const file = (name: string): string => dataFile("tables", "wikitables", name);
  const questions = readLines<{ table: string }>(file("test.jsonl"));
  return readLines<{ id: string; csv: string }>(file("tables.jsonl")).flatMap(({ id, csv }) => {
    const asked = questions.filter((question) => question.table === id);
    if (asked.length === 0) return [];
    writeFileSync(scratch("table.csv"), csv);
    try {
      return measure(scratch("table.csv"), written("questions.jsonl", asked));
    } catch (error) {
      console.warn(`${id}: ${error}`);
      return { questions: asked.length, exact: 0, declined: 100, wrong: 0 };
    }
  });
}

const tallies = TABLES.map((name) =>
  measure(dataFile("tables", name, "corpus.csv"), dataFile("tables", name, "test.jsonl")),
);
publish(
  "tables",
  table(
    ["Set", "Questions", "Right", "Declined", "Wrong"],
    [
      ...TABLES.map((name, at) => row(name, tallies.slice(at, at + 1))),
      row("**The four tables**", tallies),
      row("**WikiTableQuestions**", wikiTables()),
    ],
  ),
);
