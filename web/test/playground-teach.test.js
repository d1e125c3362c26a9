import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { open } from "toolsift";
import { playground } from "./playground.js";

test("Teach: mark, train, chart, download and undo", async (t) => {
  const { page, shows } = await playground(t);
  await page.click("#tab-teach");
  await page.fill("#lesson", "bat signal");
  await page.fill("#other", "declare an incident");
  await page
    .locator("#marks label", { hasText: /^\w*Incident / })
    .first()
    .locator("input")
    .check();
  await page.click("#add-example");
  await shows("#examples li", "bat signal");
  await page.click("#train");
  await shows("#chart", "On your examples themselves");
  await page.click("#sample-examples");
  await shows("#examples-count", "11 examples");
  await page.click("#train");
  await shows("#chart", "Each of 11 examples");
  const [before, now] = (await page.locator("#chart .bar").allInnerTexts()).map((text) =>
    Number(/\d+/.exec(text)),
  );
  assert.ok(now > before, `${before} to ${now}`);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal((await open(readFileSync(await download.path()))).info.policy.examples, 11);
  await page.click("#undo");
  await shows("#source-about", "taught 1 example.");
  await page.click("#undo");
  await shows("#source-about", "10 sources.");
  assert.ok(await page.isHidden("#chart"));
});
