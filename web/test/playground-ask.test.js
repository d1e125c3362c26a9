import assert from "node:assert/strict";
import { test } from "node:test";
import { calling, saying, standIn } from "./helpers.js";
import { choose, playground } from "./playground.js";

test("Ask: the sample, a doubtful CSV, and an LLM once it is set", async (t) => {
  const llm = await standIn(
    t,
    calling("aggregate", { op: "count" }),
    saying('{"answer":"two","citations":["all"]}'),
  );
  const { page, shows } = await playground(t, { allowed: llm.url });
  await page.click("#tab-ask");
  await shows("#answer .value", /^13$/);
  assert.deepEqual(await page.locator("#steps code").allInnerTexts(), ["filter", "aggregate"]);
  await page.getByRole("button", { name: "Who runs the place" }).click();
  await shows("#evidence li:nth-child(2)", "Tinder Hut");
  await page.fill("#question", "number of trails by difficulty");
  await page.press("#question", "Enter");
  await shows("#answer tr:first-child", /^[a-z]+\s*\d+$/);
  await page.fill("#question", "how many hard trails were closed by avalanches?");
  await page.press("#question", "Enter");
  await page.locator("#answer button").first().click();
  await shows("#answer .value", /^\d+$/);

  await choose(page, "sales.csv", "Item;Price;Sold\nlamp;12,50;01/02/2024\ndesk;100;03/04/2024\n");
  await shows("#problem", "date:dmy");
  await page.fill("#types", "Sold=date:dmy");
  await page.press("#types", "Enter");
  await shows("#fields", "2024-02-01 to 2024-04-03");
  await page.fill("#question", "sum of the prices");
  await page.press("#question", "Enter");
  await shows("#answer .value", "112.5");

  await page.getByText("Use an LLM").click();
  await page.fill("#llm-url", llm.url);
  assert.equal(llm.requests.length, 0);
  await page.press("#question", "Enter");
  await shows("#answer .value", "two");
});
