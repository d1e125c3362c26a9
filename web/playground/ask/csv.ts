// Writes CSV that a spreadsheet opens without running or rewriting its text.
import { type Cell, textOf } from "./cells.ts";

const BYTE_ORDER_MARK = "\uFEFF";
const ISO_DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?$/;
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
// What a spreadsheet takes for part of a number, a date or a time.
const NUMERIC_PARTS =
  /[\d .,:/%()+\-\p{Sc}]|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|[ap]m|e/giu;
const LONGEST_CONVERTED = 255;

function wouldBeConverted(text: string): boolean {
  if (text.length > LONGEST_CONVERTED || ISO_DATE.test(text)) return false;
  return /^(true|false)$/i.test(text) || (/\d/.test(text) && !text.replace(NUMERIC_PARTS, ""));
}

// Quotes alone don't stop a spreadsheet from converting a cell. It shows ="007" as the text 007.
function guarded(text: string): string {
  if (wouldBeConverted(text)) return `="${text}"`;
  return FORMULA.test(text) ? `'${text}` : text;
}

function written(cell: Cell): string {
  if (typeof cell !== "string") return textOf(cell);
  const text = guarded(cell);
  // Semicolons and tabs separate cells in some locales.
  return /[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvOf = (rows: Cell[][]): string =>
  BYTE_ORDER_MARK + rows.map((row) => `${row.map(written).join(",")}\r\n`).join("");
