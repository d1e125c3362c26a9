// Writes measured tables into docs/benchmarks.md, between markers.
import { readFileSync, writeFileSync } from "node:fs";

const page = new URL("../../docs/benchmarks.md", import.meta.url);

export type Cell = string | number;

export function table(header: string[], rows: Cell[][]): string {
  const show = (cell: Cell): string => (typeof cell === "number" ? cell.toFixed(1) : cell);
  const line = (cells: Cell[]): string => `| ${cells.map(show).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

export function publish(name: string, text: string): void {
  console.log(`\n${name}\n${text}`);
  const [open, close] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const old = readFileSync(page, "utf8");
  const [start, end] = [old.indexOf(open), old.indexOf(close)];
  if (start < 0 || end < 0) throw new Error(`docs/benchmarks.md has no place for ${name}`);
  writeFileSync(page, `${old.slice(0, start)}${open}\n${text}\n${old.slice(end)}`);
}

export const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;

/** Adds a row with the mean of each column. */
export function withMean(rows: [string, ...number[]][]): Cell[][] {
  const columns = (rows[0] ?? []).slice(1).map((_, i) => rows.map((row) => Number(row[i + 1])));
  return [...rows, ["**mean**", ...columns.map((column) => `**${mean(column).toFixed(1)}**`)]];
}

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`;
