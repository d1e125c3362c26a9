import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Tool {
  id: string;
  name: string;
  description?: string;
  group?: string;
  inputSchema?: { properties?: Record<string, { description?: string } | null> };
}

export interface Example {
  query: string;
  gold: string[];
}

export interface Evaluation {
  noMatch: number;
  metrics: [Metrics, Metrics]; // at 5 and at 10
}

interface Metrics {
  sufficiency: number;
  ndcg: number;
}

export const TOOL_SETS = [
  "mtrb-restbench",
  "mtrb-metatool",
  "mtrb-toolbench-proxy",
  "metatool-single",
  "metatool-multi",
  "toolbench",
  "toollens",
  "seal-tools",
  "bfcl-live",
] as const;

export function dataFile(...path: string[]): string {
  const folder = process.env.DATA;
  if (!folder) throw new Error("set DATA to the benchmark data folder");
  return join(folder, ...path);
}

export function readLines<T>(path: string): T[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter((line) => line).map((line) => JSON.parse(line));
}

export const toolsFile = (set: string): string => dataFile("tools", set, "tools.jsonl");

export const examplesOf = (set: string, split: "train" | "test"): Example[] =>
  readLines(dataFile("tools", set, `${split}.jsonl`));

export const jsonLines = (rows: object[]): Buffer =>
  Buffer.from(rows.map((row) => JSON.stringify(row)).join("\n"));

/** The 10,000-tool set. */
export const speedTools = (): Tool[] =>
  ["toolbench", "mcp-toucan"].flatMap((set) => readLines<Tool>(toolsFile(set))).slice(0, 10_000);
