// Writes small workbooks.
import { strToU8, zipSync } from "fflate";

export const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));

export const DAY = 45356;
const cellOf = (value, at) =>
  typeof value === "string"
    ? `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`
    : `<c r="${at}" s="${value === DAY ? 1 : 0}"><v>${value}</v></c>`;
const rowOf = (cells, y) =>
  `<row r="${y + 1}">${cells.map((value, x) => cellOf(value, "ABC"[x] + (y + 1))).join("")}</row>`;

export function workbook(sheets) {
  const schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (write) => Object.keys(sheets).map(write).join("");
  const link = (id, type, to) =>
    `<Relationship Id="${id}" Type="${schema}/${type}" Target="${to}"/>`;
  const files = {
    "xl/workbook.xml": `<workbook xmlns:r="${schema}"><sheets>${each((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="r${i}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${link("s", "styles", "styles.xml")}${each((_, i) => link(`r${i}`, "worksheet", `worksheets/sheet${i}.xml`))}</Relationships>`,
    "xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
  };
  for (const [i, rows] of Object.values(sheets).entries()) {
    files[`xl/worksheets/sheet${i}.xml`] =
      `<worksheet><sheetData>${rows.map(rowOf).join("")}</sheetData></worksheet>`;
  }
  return zip(files);
}
