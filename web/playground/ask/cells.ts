// A document as the cells of a table's row.
import type { JsonObject, StoredRecord } from "toolsift";

export type Cell = string | number | boolean | null | undefined;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null;

function flatten(record: JsonObject, prefix: string): [string, Cell][] {
  // JavaScript moves names such as "2024" to the front, where they seldom were.
  const isWhole = ([name]: [string, unknown]): number => Number(/^\d+$/.test(name));
  const entries = Object.entries(record).sort((a, b) => isWhole(a) - isWhole(b));
  return entries.flatMap(([name, value]): [string, Cell][] => {
    if (!isObject(value)) return [[prefix + name, value]];
    if (!Array.isArray(value)) return flatten(value, `${prefix}${name}.`);
    return [[prefix + name, value.some(isObject) ? JSON.stringify(value) : value.join("; ")]];
  });
}

/** Nested fields get dotted names, as in questions. */
export const cellsOf = ({ record }: StoredRecord): Map<string, Cell> =>
  new Map(flatten(record, ""));

export function columnsOf(rows: Map<string, Cell>[]): string[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of row.keys()) names.add(name);
  return [...names];
}

export const textOf = (cell: Cell): string => String(cell ?? "");
