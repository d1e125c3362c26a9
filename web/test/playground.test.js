import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { open } from "toolsift";
import { launch } from "../scripts/chromium.ts";
import { filesIn, SITE, serve } from "../scripts/site.ts";
import { calling, inRepository, sample, saying, standIn, tool } from "./helpers.js";

const browser = await launch();
after(() => browser.close());

/** Also checks, as the test ends, that nothing failed and that nothing left the page. */
async function playground(t, { allowed, ...options } = {}) {
  const site = await serve(filesIn(SITE));
  const context = await browser.newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    const own =
      request.url().startsWith(site.url) &&
      request.method() === "GET" &&
      !request.url().includes("?");
    if (!own && !(allowed && request.url().startsWith(allowed))) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    site.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(site.url);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  await shows("#hits h3", "chat_post_message");
  return { page, shows, site };
}

const choose = (page, name, text) =>
  page.setInputFiles("#files", { name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("Search: by keyboard, with reasons, figures and each provider's format", async (t) => {
  const { page, shows } = await playground(t);
  await shows("#hits .reasons", "finds an id for");
  await page.locator("#query").selectText();
  await page.keyboard.type("forward an email");
  await shows("#hits li:first-child .reasons", "has forward, email");
  assert.match(await page.innerText(".figures"), /[\d.]+ ms[\s\S]*9\d(\.\d)?%/);
  for (const [format, nameOf] of Object.entries({
    anthropic: ([first]) => first.input_schema && first.name,
    responses: ([first]) => first.parameters && first.name,
    chat: ([first]) => first.function.name,
    mcp: ({ tools }) => tools[0].inputSchema && tools[0].name,
  })) {
    await page.selectOption("#format", format);
    await page.press("#format", "Tab");
    await page.keyboard.press("Enter");
    await shows("#copied", "Copied 5 tools");
    assert.equal(
      nameOf(JSON.parse(await page.evaluate(() => navigator.clipboard.readText()))),
      "forward_email",
    );
  }
  await page.fill("#query", "boiling point of mercury");
  await shows("#no-match", /weak matches|Nothing matches/);
  await page.press("#tab-search", "ArrowLeft");
  await shows("#ask");
});

test("Search: dropped files stay text, YAML is read, and a bad file loses nothing", async (t) => {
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

test("Search: an index of an earlier fast model opens with what it was taught", async (t) => {
  const { page, shows } = await playground(t);
  await choose(page, "old.sift", readFileSync(inRepository("core/testdata/v1/tools.sift")));
  await shows("#source-about", "taught 4 examples");
  await page.fill("#query", "do the blue form");
  await shows("#hits li:first-child h3", "send_receipt");
});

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
    ask: "#evidence li",
  })) {
    await page.click(`#tab-${view}`);
    await shows(selector);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, view);
  }
});
