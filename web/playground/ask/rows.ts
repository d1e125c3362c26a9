// The documents behind an answer: a table of those that it was computed from, or cards for a look-up's.
import type { Answer, Evidence, Index, JsonObject, Key, StoredRecord } from "toolsift";
import { button, byId, count, h } from "../dom.ts";
import { showProblem, withProgress } from "../status.ts";
import { type Cell, cellsOf, columnsOf, textOf } from "./cells.ts";
import { paged } from "./paging.ts";
import { csvButton, tableOf } from "./table.ts";

const PAGE = 10;
const FETCHED_AT_ONCE = 2000;
const LONG_CELL = 60;
const SHOWN_CHARACTERS = 200;
const WHOLE_NUMBER = /^(0|[1-9]\d{0,10})$/;

function openRow(stored: StoredRecord): void {
  const pairs = [...cellsOf(stored)].map(([name, cell]) =>
    h("div", "", h("dt", "", name), h("dd", "", textOf(cell))),
  );
  byId("row-name").textContent = stored.name === stored.id ? `Row ${stored.id}` : stored.name;
  byId("row-source").textContent = `From ${stored.source}`;
  byId("row-cells").replaceChildren(...pairs);
  byId<HTMLDialogElement>("row").showModal();
}

function opener(name: string, open: () => void): HTMLElement {
  return Object.assign(button("open", name, open), { ariaHasPopup: "dialog" });
}

/** The fields that a call's arguments name. */
function fieldsIn(input: unknown): unknown[] {
  if (typeof input !== "object" || input === null) return [];
  const { by, field, other } = input as JsonObject;
  return [by, field, other, ...Object.values(input).flatMap(fieldsIn)];
}

/** The columns that the question used come first, and ids and prose come last. */
function pageOf(
  records: StoredRecord[],
  { steps, reading = "" }: Answer,
  withSource: boolean,
): HTMLElement {
  const rows = records.map(cellsOf);
  const all = columnsOf(rows);
  const called = [...steps].reverse().flatMap((step) => fieldsIn(step.arguments));
  // No call names the column whose values are the answer, but the reading does.
  const used = [...all.filter((name) => reading.startsWith(`give the ${name} of `)), ...called];
  const holdsNames = (name: string): boolean =>
    /^(id|title|name)$/i.test(name) &&
    rows.every((row, at) => textOf(row.get(name)) === records[at]?.name);
  const placeOf = (name: string): number => {
    if (used.includes(name)) return used.indexOf(name) - used.length;
    return Number(name === "id" || rows.some((row) => textOf(row.get(name)).length > LONG_CELL));
  };
  const first = all.find(holdsNames);
  const names = all.filter((name) => name !== first).sort((a, b) => placeOf(a) - placeOf(b));
  const columnOf = (name: string) => ({
    name,
    className: rows.some((row) => typeof row.get(name) === "number") ? "number" : "",
  });
  const columns = [{ name: first ?? "row" }, ...(withSource ? [{ name: "file" }] : [])];
  const cells = records.map((stored, at) => [
    opener(stored.name, () => openRow(stored)),
    ...(withSource ? [stored.source] : []),
    ...names.map((name) => textOf(rows[at]?.get(name)).slice(0, SHOWN_CHARACTERS)),
  ]);
  return tableOf("Rows", [...columns, ...names.map(columnOf)], cells);
}

function allRows(index: Index, keys: Key[], withSource: boolean): Promise<Cell[][] | undefined> {
  return withProgress("Writing the CSV", async ({ signal, onProgress }) => {
    const rows: Map<string, Cell>[] = [];
    for (let done = 0; done < keys.length; done += FETCHED_AT_ONCE) {
      signal.throwIfAborted();
      onProgress({ stage: "rows", done, total: keys.length });
      rows.push(...(await index.getMany(keys.slice(done, done + FETCHED_AT_ONCE))).map(cellsOf));
    }
    // An id is stored as text, but a column of plain whole numbers needs no guard in a spreadsheet.
    if (rows.every((row) => WHOLE_NUMBER.test(textOf(row.get("id")))))
      for (const row of rows) row.set("id", Number(row.get("id")));
    const names = columnsOf(rows);
    const lines = [names, ...rows.map((row) => names.map((name) => row.get(name)))];
    if (!withSource) return lines;
    return lines.map((line, at) => [...line, keys[at - 1]?.source ?? "file"]);
  });
}

function cardOf(index: Index, evidence: Evidence, isCited: boolean): HTMLElement {
  const { name, source, passage, why } = evidence;
  const open = () => index.get(evidence).then(openRow, showProblem);
  const from = index.info.sources.length > 1 && h("span", "tag", source);
  return h(
    "li",
    "card",
    h(
      "div",
      "heading",
      h("h4", "", opener(name, open)),
      from,
      isCited && h("span", "tag", "cited"),
    ),
    h("p", "about", passage),
    why && h("div", "reasons", h("span", "", why)),
  );
}

export function rowsOf(index: Index, result: Answer): HTMLElement[] {
  const { answer, keys = [], evidence, cited } = result;
  if (answer === null && evidence.length > 0) {
    const cards = evidence.map((one, place) => cardOf(index, one, place < cited));
    return [h("h3", "", "The nearest documents"), h("ul", "cards", ...cards)];
  }
  if (keys.length === 0) return [];
  const withSource = keys.some(({ source }) => source !== keys[0]?.source);
  const draw = async (from: number, to: number) =>
    pageOf(await index.getMany(keys.slice(from, to)), result, withSource);
  const title = h("h3", "", `${count(keys.length, "row")} behind the answer`);
  const save = csvButton("rows", () => allRows(index, keys, withSource));
  const table = paged({ noun: "rows", total: keys.length, size: PAGE, draw });
  return [h("div", "card", h("div", "titled", title, save), table)];
}
