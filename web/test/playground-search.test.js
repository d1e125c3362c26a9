import assert from "node:assert/strict";
import { test } from "node:test";
import { filesIn, SITE } from "../scripts/site.ts";
import { holdingModel, tool } from "./helpers.js";
import { accessible, choose, playground } from "./playground.js";

test("Search: by keyboard, with reasons, figures and each provider's format", async (t) => {
  const { page, shows } = await playground(t);
  await shows("#hits .reasons", "finds an id for");
  await page.locator("#query").selectText();
  await page.keyboard.insertText("forward an email");
  await shows("#hits li:first-child .reasons", "has forward, email");
  assert.match(await page.innerText(".figures"), /[\d.]+ ms[\s\S]*9\d(\.\d)?%/);
  for (const [format, nameOf] of Object.entries({
    anthropic: ([first]) => first.input_schema && first.name,
    responses: ([first]) => first.parameters && first.name,
    chat: ([first]) => first.function.name,
    mcp: ({ tools }) => tools[0].inputSchema && tools[0].name,
  })) {
    await page.selectOption("#format", format);
    assert.equal(await page.textContent("#copied"), "");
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
  assert.equal(await page.locator("#hits .score:visible").count(), 0);
  await page.press("#tab-search", "ArrowLeft");
  await shows("#ask");
});

test("Search: groups and a budget, by keyboard on a phone, and after a reload", async (t) => {
  const { page, shows } = await playground(t, { viewport: { width: 390, height: 800 } });
  const tools = Array.from({ length: 300 }, (_, team) => ({
    id: `send ${team}`,
    name: team === 217 ? "send_report" : `send_note_${team}`,
    group: `team ${team}`,
    description: team === 217 ? "Send a report. ".repeat(60) : "Send a note.",
  }));
  await choose(page, "teams.json", JSON.stringify(tools));
  await shows("#source-about", "300 tools");
  await page.fill("#query", "send a report");
  await page.press("#groups", "Enter");
  await shows("#groups-more", "And 284 more groups");
  await page.keyboard.type("m 217");
  await page.locator("#group-choices input").nth(1).waitFor({ state: "detached" });
  for (const key of ["Tab", "Tab", "Space"]) await page.keyboard.press(key);
  await page.fill("#group-query", "team 42");
  await page.getByLabel("team 42").check();
  await page.getByLabel("Token budget").fill("100");
  const leftOut = /100 tokens left out send_report \(2\d\d tokens, the best hit\)/;
  await shows("#left-out", leftOut);
  assert.deepEqual(await page.locator("#hits h3").allInnerTexts(), ["send_note_42"]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await accessible(page);

  await page.reload();
  await shows("#left-out", leftOut);
  await shows("#groups", "2 groups: team 217, team 42");
  await page.fill("#budget", "-3");
  await shows("#left-out", "must be a whole number");
  await shows("#hits h3", "send_report");
  await page.press("#groups", "Enter");
  await page.press("#all-groups", "Enter");
  await page.keyboard.press("Escape");
  await shows("#groups:focus", "All groups");
  await shows("#hits li:nth-child(5)");
});

test("Search: namesakes show their sources, and a copy is exact and counted", async (t) => {
  const { page, shows } = await playground(t);
  const bound = '"maximum": 9223372036854775807';
  const buffer = Buffer.from(`{"tools": [{"name": "resize", "description": "Resize a disk.",
    "icons": [{"src": "data:,${"A".repeat(4000)}"}], "annotations": {"destructiveHint": true},
    "inputSchema": {"type": "object", "properties": {"size": {${bound}, "default": 1.0}}}}]}`);
  const files = ["east.json", "west.json"].map((name) => ({ name, mimeType: "", buffer }));
  await page.setInputFiles("#files", files);
  await shows("#source-about", "east.json, west.json");
  await page.fill("#budget", "100");
  await page.fill("#query", "resize a disk");
  await shows("#hits li:nth-child(2) .origin", "From west.json");
  await shows("#tokens", "74 tokens");
  await page.click("#hits summary");
  await shows("#hits pre", bound);
  let copied;
  for (const format of ["anthropic", "responses", "chat", "mcp"]) {
    await page.selectOption("#format", format);
    await page.click("#copy");
    await shows("#copied", "Copied 2 tools");
    copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(copied.includes(bound) && copied.includes('"default": 1.0'), copied);
  }
  assert.deepEqual(
    JSON.parse(copied).tools.map(({ name, annotations }) => [name, annotations.destructiveHint]),
    [
      ["resize", true],
      ["west_resize", true],
    ],
  );
  await page.locator("#query").selectText();
  await page.keyboard.press("Control+C");
  assert.equal(await page.textContent("#copied"), "");
});

test("Search: by keywords until the model arrives, after a failure, and for stored work", async (t) => {
  const held = holdingModel(filesIn(SITE));
  const { page, shows } = await playground(t, { serving: held.serving, byKeywords: true });
  const usesMeaning = () => page.locator("#provisional").waitFor({ state: "hidden" });
  await shows("#provisional", "by keywords for now");
  await held.refuse();
  await shows("#problem", "the server answered 503");
  await page.fill("#query", "forward an email");
  await shows("#hits li:first-child h3", "forward_email");
  await accessible(page);
  await page.getByRole("button", { name: "Try again" }).click();
  await held.send();
  await usesMeaning();
  assert.ok(await page.isHidden("#trouble"));

  const tools = [tool("book_flight", "Book a plane ticket"), tool("send_email", "Send an email")];
  await choose(page, "travel.json", JSON.stringify(tools));
  await shows("#source-about", "2 tools");
  await page.reload();
  await shows("#provisional", "by keywords for now");
  await page.fill("#query", "airline");
  await shows("#no-match", "Nothing matches");
  await choose(page, "more.json", JSON.stringify([tool("bake", "Bake a cake")]));
  await held.send();
  await usesMeaning();
  await shows("#hits li:first-child h3", "book_flight");
  await shows("#source-about", "3 tools");
});
