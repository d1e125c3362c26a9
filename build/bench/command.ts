// Runs the native command, which gives the module's results on every core.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Evaluation, type Example, jsonLines, toolsFile } from "./data.ts";

export const MINILM = "sentence-transformers/all-MiniLM-L6-v2";
export const MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

export const inRepository = (path: string): string =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

export function scratch(name: string): string {
  mkdirSync(inRepository(".cache/bench"), { recursive: true });
  return inRepository(`.cache/bench/${name.replaceAll("/", "-")}`);
}

export function toolsift(...args: string[]): string {
  return execFileSync(inRepository("bin/toolsift"), args, {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 30,
  });
}

export function written(name: string, rows: object[]): string {
  writeFileSync(scratch(name), jsonLines(rows));
  return scratch(name);
}

export function modelFile(name: string): Uint8Array {
  toolsift("model", name, "-o", scratch("model.siftmodel"));
  return readFileSync(scratch("model.siftmodel"));
}

export function built(set: string, model: string): string {
  const index = scratch(`${set}-${model}.sift`);
  toolsift("build", toolsFile(set), "--model", model, "-o", index);
  return index;
}

export function evaluate(index: string, examples: Example[], ...flags: string[]): Evaluation {
  const queries = written("queries.jsonl", examples);
  return JSON.parse(toolsift("eval", index, "--queries", queries, "--json", ...flags));
}
