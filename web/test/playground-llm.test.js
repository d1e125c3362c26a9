import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../scripts/site.ts";
import { standIn, until } from "./helpers.js";
import { accessible, playground } from "./playground.js";

test("Ask with an LLM: the wait, what to check, and what is kept", async (t) => {
  const { page, shows } = await playground(t, { allowed: "http://127.0.0.1:" });
  await page.click("#tab-ask");
  await shows("#answer .value");
  await page.click("#llm summary");
  await accessible(page);
  await page.clock.install();
  // The page's clock is moved on, so that the pauses between attempts take no time.
  const soonShows = (selector, hasText) =>
    until(async () => {
      await page.clock.fastForward(1000);
      return page.locator(selector, { hasText }).isVisible();
    });
  const askAt = async (url) => {
    await page.fill("#llm-url", url);
    await page.press("#question", "Enter");
  };

  await t.test("a hang shows its seconds, and Cancel hangs up", async (t) => {
    let closed = false;
    const hang = (response) => response.on("close", () => (closed = true));
    const { url, requests } = await standIn(t, hang);
    await askAt(url);
    await until(() => requests.length > 0);
    await soonShows("#working-stage", /waiting for the LLM, [1-9]\d* s \(time-out 60 s\)/);
    await page.click("#cancel");
    await until(() => closed);
    await page.locator("#working").waitFor({ state: "hidden" });
  });

  await t.test("a web page in place of a reply is named, and not shown", async (t) => {
    const html = (response) => response.end("<!doctype html><h1>Welcome</h1>");
    await askAt((await standIn(t, html)).url);
    await shows("#answer", /^13.*Answered without the LLM.*a web page; check that the URL/);
    assert.doesNotMatch(await page.innerText("#answer"), /Welcome/);
  });

  await t.test("a refusal of CORS is told from a stopped server", async (t) => {
    const keys = [];
    const { url, close } = await serve((request, response) => {
      keys.push(request.headers.authorization);
      response.end();
    });
    t.after(close);
    await page.fill("#llm-key", "sk-secret-key");
    await askAt(url);
    await soonShows(
      "#answer",
      /is running, but.*allows the origin http:\/\/127.0.0.1:\d+ \(CORS\)/,
    );
    assert.deepEqual(keys.filter(Boolean), []);
    close();
    await askAt(url);
    await soonShows("#answer", /can't be reached.*check that the server is running/);
  });

  await t.test("the URL and the model are kept, and no key", async () => {
    const stored = () => page.evaluate(() => JSON.stringify({ ...localStorage }));
    await page.fill("#llm-model", "small");
    for (const url of [
      "sk-secret",
      "http://127.0.0.1:1/secret0123456789abcdef/v1",
      "http://127.0.0.1:1/sk-secret-key/v1",
      "http://me:secret@127.0.0.1:1/v1?key=secret&api-version=2#secret",
    ]) {
      await page.fill("#llm-url", url);
      assert.doesNotMatch(await stored(), /secret/);
    }
    await shows("#llm-kept", "may hold a key");
    await page.reload();
    await page.click("#tab-ask");
    await page.locator("#llm-url").waitFor();
    const values = ["url", "model", "key"].map((name) => page.inputValue(`#llm-${name}`));
    assert.deepEqual(await Promise.all(values), [
      "http://127.0.0.1:1/v1?api-version=2",
      "small",
      "",
    ]);
  });
});
