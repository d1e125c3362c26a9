import assert from "node:assert/strict";
import { test } from "node:test";
import { strToU8, zipSync } from "fflate";
import * as toolsift from "toolsift";

const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));

const DAY = 45356;
const cellOf = (value, at) =>
  typeof value === "string"
    ? `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`
    : `<c r="${at}" s="${value === DAY ? 1 : 0}"><v>${value}</v></c>`;
const rowOf = (cells, y) =>
  `<row r="${y + 1}">${cells.map((value, x) => cellOf(value, "ABC"[x] + (y + 1))).join("")}</row>`;

function workbook(sheets) {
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

const sales = [
  ["day", "price", "shop"],
  [DAY, 0.1 + 0.2, "Zoë, Ltd"],
];
const build = (data) => toolsift.build([{ label: "b.xlsx", data }], { model: "none" });
const labels = (index) => index.info.sources.map(({ label }) => label);

test("a sheet is a source, with its dates and numbers", async () => {
  const index = await build(workbook({ Sales: sales, Empty: [] }));
  assert.deepEqual(labels(index), ["b.xlsx"]);
  const [{ record }] = await index.list();
  assert.deepEqual(record, { day: "2024-03-05", price: 0.3, shop: "Zoë, Ltd" });
});

test("an update takes several sheets, and a large one", async () => {
  const index = await build("a,b\n1,2");
  const many = [["who"], ...Array.from({ length: 12_000 }, (_, i) => [`person ${i}`])];
  await index.update({ replace: [{ label: "c", data: workbook({ Sales: sales, Staff: many }) }] });
  assert.deepEqual(labels(index), ["b.xlsx", "c/Sales", "c/Staff"]);
  assert.equal(index.info.documents, 12_002);
});

test("another archive is refused as one", async () => {
  await assert.rejects(build(zip({ "a.txt": "hello" })), /an archive/);
});
