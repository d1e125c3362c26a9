import assert from "node:assert/strict";
import { test } from "node:test";
import { playground } from "./playground.js";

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
