// Storage and downloads in the system's Firefox, which Playwright can't drive.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { open } from "toolsift";
import { filesIn, SITE, serve } from "../scripts/site.ts";
import { inRepository, until } from "./helpers.js";

const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
  ["firefox-esr", "firefox"].map((name) => join(folder, name)),
);
const executablePath = process.env.FIREFOX ?? onPath.find((path) => existsSync(path));
const skip = !executablePath && !process.env.CI && "install Firefox, or set FIREFOX to its path";

const shows = (page, selector, text) =>
  page.waitForFunction(
    (selector, text) => document.querySelector(selector).textContent.includes(text),
    { polling: 50 },
    selector,
    text,
  );
const choose = async (page, path) => (await page.$("#files")).uploadFile(inRepository(path));

test("Firefox keeps the work, downloads it, and reports blocked storage", { skip }, async (t) => {
  const downloads = mkdtempSync(join(tmpdir(), "playground-"));
  const site = await serve(filesIn(SITE));
  const blocked = await serve(filesIn(SITE));
  for (const { close } of [site, blocked]) t.after(close);
  // As when a user blocks a site's cookies and data.
  const permissions = join(downloads, "permissions");
  writeFileSync(permissions, `origin\tcookie\t2\t${new URL(blocked.url).origin}\n`);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    extraPrefsFirefox: {
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "permissions.manager.defaultsUrl": pathToFileURL(permissions).href,
    },
  });
  t.after(async () => {
    await browser.close();
    rmSync(downloads, { recursive: true });
  });
  const [page] = await browser.pages();
  await page.goto(site.url);
  await choose(page, "core/testdata/v1/tools.sift");
  await shows(page, "#source-about", "taught 4 examples");
  await choose(page, "catalogs/workplace/billing.yaml");
  await shows(page, "#undo", "Undo adding billing.yaml");
  await page.reload();
  await shows(page, "#undo", "Undo adding billing.yaml");

  await page.click("#download");
  const file = join(downloads, "tools.sift");
  await until(() => statSync(file, { throwIfNoEntry: false })?.size && !existsSync(`${file}.part`));
  const { policy, sources } = (await open(readFileSync(file))).info;
  assert.equal(policy.examples, 4);
  assert.ok(sources.some(({ label }) => label === "billing.yaml"));

  await page.goto(blocked.url);
  await choose(page, "catalogs/workplace/mail.json");
  await shows(page, "#source-about", "mail.json · 15 tools");
  await shows(page, "#storage", "storage is blocked");
});
