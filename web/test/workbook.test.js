import assert from "node:assert/strict";
import { test } from "node:test";
import * as toolsift from "toolsift";
import { DAY, workbook, zip } from "./workbooks.js";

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
