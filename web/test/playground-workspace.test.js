import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { build, open } from "toolsift";
import { filesIn, PRECISE, SITE } from "../scripts/site.ts";
import { folderWith, inRepository, sample, tool } from "./helpers.js";
import { accessible, choose, playground } from "./playground.js";
import { workbook } from "./workbooks.js";

const catalogOf = (...names) => JSON.stringify(names.map((name) => tool(name, `Does ${name}`)));
const labelsOf = ({ info }) => info.sources.map(({ label }) => label);

async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}
const downloadedIndex = async (page) => open((await downloaded(page)).bytes);

/** Runs the code that the page offers beside its download, and returns what that prints. */
async function runCode(t, page) {
  const { name, bytes } = await downloaded(page);
  const folder = folderWith(t, { [name]: bytes, "try.mjs": await page.textContent("#snippet") });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(inRepository("web"), join(folder, "node_modules/toolsift"));
  symlinkSync(PRECISE, join(folder, "precise.siftmodel.bin"));
  return (await promisify(execFile)(process.execPath, ["try.mjs"], { cwd: folder })).stdout;
}

/** Drops files or folders from the disk, as the desktop would. */
async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 20, y: 20, data });
  }
}

test("teaching outlasts sources that come and go, and a reload, until it is cleared", async (t) => {
  const { page, shows } = await playground(t);
  await page.click("#tab-teach");
  await page.click("#sample-examples");
  await shows("#source-about", "taught 10 examples");

  await choose(page, "old.sift", readFileSync(inRepository("core/testdata/v1/tools.sift")));
  await shows("#problem", "An index holds one teaching");
  await choose(page, "mine.json", catalogOf("polish_widget"));
  await shows("#source-about", "151 tools from 11 sources, taught 10 examples");
  await choose(page, "mine.json", '{"tools":[]}');
  await shows("#problem", "no tools or documents in mine.json");
  await page.click("#show-sources");
  await accessible(page);
  await page.getByRole("button", { name: "Remove mail.json" }).press("Enter");
  await shows("#source-about", "136 tools from 10 sources, taught 10 examples");
  assert.ok(await page.isHidden("#trouble"));
  await page.click("#use-sample");
  await shows("#source-about", "150 tools from 10 sources.");
  await page.click("#theme");

  await page.reload();
  await shows("#undo", "Undo going back to the sample");
  assert.equal(await page.evaluate(() => document.documentElement.style.colorScheme), "dark");
  await page.click("#undo");
  await page.click("#undo");
  const index = await downloadedIndex(page);
  assert.deepEqual([index.info.tools, index.info.policy.examples], [151, 10]);

  await choose(page, "old.sift", readFileSync(inRepository("core/testdata/v1/tools.sift")));
  await page.getByRole("button", { name: "Open it in place" }).click();
  await shows("#source-about", "taught 4 examples");
  await page.goBack();
  await page.fill("#query", "do the blue form");
  await shows("#hits li:first-child h3", "send_receipt");

  await page.click("#show-sources");
  page.once("dialog", (dialog) => dialog.accept());
  await page.click("#clear");
  await shows("#source-about", "Sample catalog");
  assert.equal(await page.getAttribute("#undo", "aria-disabled"), "true");
  assert.equal(await page.evaluate(() => document.documentElement.style.colorScheme), "");
});

test("files and folders open and stay text, a bad one loses nothing, and the code runs", async (t) => {
  const { page, shows } = await playground(t);
  const markup = '<img src="x" onerror="window.ran=1">';
  await choose(page, "<b>mine.json", JSON.stringify([tool(markup, `A widget ${markup}`)]));
  await shows("#source-about", "<b>mine.json · 1 tool");
  await page.fill("#query", "widget");
  await shows("#hits h3", markup);
  assert.equal(await page.locator("main img, main b").count(), 0);
  await choose(page, "bad.json", '{"tools":\n[}');
  await shows("#problem", "bad.json: line 2");
  await page.fill("#query", "a widget");
  assert.ok(await page.isHidden("#trouble"));
  await choose(page, "old.yaml", Buffer.from("- name: caf\xe9 widget\r  description: d", "latin1"));
  await shows("#hits h3", "café widget");
  await choose(page, "old.yaml", catalogOf("other"));
  await shows("#remark", "replaced the earlier old.yaml");

  const builtIn = Array.from({ length: 20 }, (_, n) => ({
    type: `web_search_202501${10 + n}`,
    name: `web${n}`,
  }));
  await choose(page, "noisy.json", JSON.stringify([tool("noise", "Noise"), ...builtIn]));
  await shows("#warnings", "20 warnings");
  assert.ok((await page.locator("#warnings").boundingBox()).height < 50);

  const folder = folderWith(t, {
    "api/openapi.yaml": "openapi: 3.0.0\npaths:\n  /orders:\n    $ref: paths/orders.yaml\n",
    "api/paths/orders.yaml": "get:\n  operationId: listOrders\n  summary: List the orders\n",
    "api/README.md": "# The API",
    "api/CHANGELOG.md": "# Changes",
    "api/guide/start.md": "# Start",
    "notes/a.md": "---\ntags: red, blue\nyear: 2021\n---\n<!-- draft -->\n# Kettles\nThey boil.",
    "notes/deep/b.md": Buffer.from('\ufeff+++\r\ntitle = "Café"\r\n+++\r\nBeans.', "utf16le"),
    "notes/deep/c.txt": "Plain words.",
    "notes/.git/d.md": "Hidden.",
    "shop.xlsx": workbook({ Lamps: [["item"], ["lamp"]], Desks: [["item"], ["desk"]] }),
  });
  await page.setInputFiles("#folder", join(folder, "api"));
  await page.fill("#query", 'list "orders"');
  await shows("#hits h3", "listOrders");
  await page.selectOption("#model", "precise");
  assert.equal((await downloadedIndex(page)).info.model.name, "precise", "Download waits its turn");
  await page.click("#show-code");
  await shows("#snippet", "precise.siftmodel.bin");
  await accessible(page);
  assert.match(await runCode(t, page), /^\[\s+'listOrders'/);

  await page.click("#tab-ask");
  await drop(page, join(folder, "notes"), join(folder, "shop.xlsx"));
  await shows("#source-about", "5 documents from 3 sources");
  const pages = (await (await downloadedIndex(page)).list()).filter(
    ({ source }) => source === "notes",
  );
  assert.deepEqual(
    pages.map(({ id, name }) => `${id} ${name}`),
    ["a.md Kettles", "deep/b.md Café", "deep/c.txt c"],
  );
  assert.deepEqual([pages[0].record.year, pages[0].record.tags.length], [2021, 2]);

  await page.click("#show-sources");
  await page.getByRole("button", { name: "Remove shop.xlsx/Desks" }).click();
  await page.fill("#types", "year=keyword");
  await page.press("#types", "Enter");
  await shows("#undo", "Undo setting types");
  const fields = await (await downloadedIndex(page)).fields();
  assert.equal(fields.find(({ name }) => name === "year").type, "keyword");

  await choose(page, "broken.csv", "a,b\n1,2\n1,2,3,4\n");
  await shows("#problem", "broken.csv");
  await page.fill("#question", "how many documents are there?");
  await page.press("#question", "Enter");
  await shows("#problem", "Your question wasn’t asked");
  await page.getByRole("button", { name: "Keep asking" }).click();
  await page.press("#question", "Enter");
  await shows("#answer .value", /^4$/);
  assert.equal(await runCode(t, page), "4\n");

  const trained = readFileSync(inRepository("core/testdata/v1/corpus.sift"));
  await choose(page, "trained.sift", trained);
  await shows("#source-about", "9 documents");
  await choose(page, "trained.sift", trained);
  await page.getByRole("button", { name: "Open it in place" }).click();
  assert.equal((await downloadedIndex(page)).info.trained, true);
  await shows("#source-about", "corpus.csv · 5 documents");
});

test("two tabs share their work, and one that is overtaken says so", async (t) => {
  const files = filesIn(SITE);
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const serving = async (request, response) => {
    if (!request.url.includes("precise")) return files(request, response);
    const model = readFileSync(PRECISE);
    response.write(model.subarray(0, 2e6));
    await released;
    response.end(model.subarray(2e6));
  };
  const { page, shows, site } = await playground(t, { serving });
  await choose(page, "a.json", catalogOf("alpha"));
  await shows("#source-about", "a.json");
  const other = await page.context().newPage();
  await other.goto(site.url);
  await other.locator("#source-about", { hasText: "a.json" }).waitFor();

  await page.selectOption("#model", { label: "precise, 15 MB" });
  await shows("#working-stage", "downloading 2.0 of 14.7 MB");
  const warnsOnLeaving = () => !dispatchEvent(new Event("beforeunload", { cancelable: true }));
  assert.equal(await page.evaluate(warnsOnLeaving), true);
  assert.equal(await other.evaluate(warnsOnLeaving), false);
  await choose(other, "b.json", catalogOf("beta"));
  await other.locator("#source-about", { hasText: "b.json" }).waitFor();
  release();
  await shows("#problem", "Another tab changed");
  await shows("#source-about", "a.json, b.json");
  await choose(page, "c.json", catalogOf("gamma"));
  await other.locator("#source-about", { hasText: "c.json" }).waitFor();
  assert.deepEqual(labelsOf(await downloadedIndex(other)), ["a.json", "b.json", "c.json"]);
});

test("full storage is reported until there is room, and the work goes on", async (t) => {
  const { page, shows, site } = await playground(t);
  const session = await page.context().newCDPSession(page);
  const origin = new URL(site.url).origin;
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  const saved = await (
    await build([{ label: "mail", data: sample("workplace/mail.json") }])
  ).save();
  await choose(page, "mail.sift", saved);
  await shows("#storage", "storage is full");
  assert.deepEqual(labelsOf(await downloadedIndex(page)), ["mail"]);
  await session.send("Storage.overrideQuotaForOrigin", { origin });
  await choose(page, "a.json", catalogOf("alpha"));
  await shows("#source-about", "a.json, mail");
  assert.ok(await page.isHidden("#storage"));
});

test("it fits a phone, follows the theme, and works when the network fails or hangs", async (t) => {
  let answer = filesIn(SITE);
  const { page, shows } = await playground(t, {
    serving: (request, response) => answer(request, response),
    viewport: { width: 340, height: 700 },
    colorScheme: "dark",
    serviceWorkers: "allow",
  });
  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const dark = await background();
  await page.click("#theme");
  assert.deepEqual([dark, await background()], ["rgb(17, 22, 21)", "rgb(247, 246, 242)"]);
  await page.evaluate(() => navigator.serviceWorker.ready);
  for (answer of [(_, response) => response.writeHead(502).end("Bad gateway"), () => {}]) {
    await page.reload();
    await shows("#hits li");
  }
  for (const [view, panel] of Object.entries({
    search: "sources",
    teach: "code",
    ask: "sources",
  })) {
    await page.click(`#tab-${view}`);
    await page.click(`#show-${panel}`);
    await shows("#source-about", view === "ask" ? "Sample corpus" : "Sample catalog");
    if (view === "ask") await shows("#answer .value");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, view);
  }
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#sources"));
});
