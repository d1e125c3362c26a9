import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inRepository, sample, tool } from "./helpers.js";
import { choose, playground } from "./playground.js";

test("dropped files stay text, YAML is read, and a bad file loses nothing", async (t) => {
  const { page, shows } = await playground(t);
  const markup = '<img src="x" onerror="window.ran=1">';
  await page.evaluate(
    (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "<b>mine</b>.json"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    JSON.stringify([tool(markup, `A widget ${markup}`)]),
  );
  await shows("#source-about", "<b>mine</b>.json");
  await page.fill("#query", "widget");
  await shows("#hits h3", markup);
  assert.equal(await page.locator("main img, main b").count(), 0);
  await choose(page, "bad.json", '{"tools":\n[}');
  await shows("#problem", "bad.json: line 2");
  await shows("#hits h3", markup);
  await choose(page, "old.yaml", Buffer.from("- name: caf\xe9 widget", "latin1"));
  await shows("#hits h3", "café widget");
  await choose(page, "billing.yaml", `${sample("workplace/billing.yaml")}`.replaceAll("\n", "\r"));
  await page.fill("#query", "refund");
  await shows("#hits h3", "refundInvoice");
});

test("an index of an earlier fast model opens with what it was taught", async (t) => {
  const { page, shows } = await playground(t);
  await choose(page, "old.sift", readFileSync(inRepository("core/testdata/v1/tools.sift")));
  await shows("#source-about", "taught 4 examples");
  await page.fill("#query", "do the blue form");
  await shows("#hits li:first-child h3", "send_receipt");
});

test("it fits a phone, follows the theme, and works offline", async (t) => {
  const { page, shows, site } = await playground(t, {
    viewport: { width: 340, height: 700 },
    colorScheme: "dark",
  });
  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const dark = await background();
  await page.click("#theme");
  assert.deepEqual([dark, await background()], ["rgb(17, 22, 21)", "rgb(247, 246, 242)"]);
  await page.evaluate(() => navigator.serviceWorker.ready);
  site.close();
  await page.reload();
  for (const [view, selector] of Object.entries({
    search: "#hits li",
    teach: "#marks label",
    ask: "#evidence td",
  })) {
    await page.click(`#tab-${view}`);
    await shows(selector);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, view);
  }
});
