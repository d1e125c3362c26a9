// Accuracy on requests in everyday words, by style. Nothing is ever trained or tuned on these.
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Evaluation, SearchMetrics } from "../../web/src/types.ts";
import { MULTILINGUAL, toolsift } from "./command.ts";
import { dataFile } from "./data.ts";
import { publish, table } from "./report.ts";

const { values: models } = parseArgs({
  options: {
    precise: { type: "string", default: "precise" },
    multilingual: { type: "string", default: MULTILINGUAL },
  },
});

const servers = dataFile("everyday", "servers");
const CATALOGS = {
  github: [dataFile("formats", "github.mcp-tools-list.json")],
  slack: [dataFile("formats", "slack.swagger2.json")],
  tmdb: [dataFile("formats", "tmdb.openapi30.json")],
  servers: readdirSync(servers).map((file) => `${servers}/${file}`),
};
const STYLES = ["everyday", "agent", "foreign", "none"];

/** One cell: the figures of a style, over the requests of all catalogs together. */
function pooled(parts: SearchMetrics[]): string {
  const queries = parts.reduce((sum, part) => sum + part.queries, 0);
  const share = (figure: (part: SearchMetrics) => number): string =>
    (parts.reduce((sum, part) => sum + figure(part) * part.queries, 0) / queries).toFixed(0);
  const noMatch = share((part) => part.noMatch);
  if (parts.every((part) => part.unserved === part.queries)) return `- / - / ${noMatch}`;
  return `${share((part) => part.first)} / ${share((part) => part.metrics[0]?.hit ?? 0)} / ${noMatch}`;
}

function row(label: string, model: string): string[] {
  const parts = Object.entries(CATALOGS).flatMap(([name, sources]) => {
    const queries = dataFile("everyday", `${name}.jsonl`);
    const flags = ["--queries", queries, "--model", model, "-k", "5", "--json"];
    const evaluation: Evaluation = JSON.parse(toolsift("eval", ...sources, ...flags));
    return evaluation.styles ?? [];
  });
  return [label, ...STYLES.map((style) => pooled(parts.filter((part) => part.style === style)))];
}

const rows = [
  row("keywords only", "none"),
  row("`fast`", "fast"),
  row("`precise`", models.precise),
  row("multilingual", models.multilingual),
];
publish("everyday", table(["Model", ...STYLES.map((style) => `\`${style}\``)], rows));
