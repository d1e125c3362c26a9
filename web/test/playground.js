import assert from "node:assert/strict";
import { after } from "node:test";
import axe from "axe-core";
import { launch } from "../scripts/chromium.ts";
import { filesIn, SITE, serve } from "../scripts/site.ts";

const browser = await launch();
after(() => browser.close());

/** Also checks, as the test ends, that nothing failed and that nothing left the page. */
export async function playground(
  t,
  { allowed, serving = filesIn(SITE), prepare, byKeywords, ...options } = {},
) {
  const site = await serve(serving);
  const context = await browser.newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    // The offline copy would fetch the whole site again, at a moment that no test chooses.
    serviceWorkers: "block",
    ...options,
  });
  if (prepare) await context.addInitScript(prepare);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    const own =
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(site.url) &&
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
  if (!byKeywords) await page.locator("#provisional").waitFor({ state: "hidden" });
  return { page, shows, site };
}

export const choose = (page, name, text) =>
  page.setInputFiles("#files", { name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** Fails if axe-core has a serious finding on what the page shows now, in the light or the dark theme. */
export async function accessible(page) {
  await page.evaluate(axe.source);
  const findings = await page.evaluate(async () => {
    const { style } = document.documentElement;
    const [chosen, found] = [style.colorScheme, []];
    for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast"]]]) {
      style.colorScheme = theme;
      const { violations } = await axe.run({
        runOnly,
        resultTypes: ["violations"],
        preload: false,
      });
      for (const { id, impact, nodes } of violations) {
        if (impact !== "serious" && impact !== "critical") continue;
        found.push(...nodes.map(({ target }) => `${theme}: ${id} at ${target}`));
      }
    }
    style.colorScheme = chosen;
    return found;
  });
  assert.deepEqual(findings, []);
}
