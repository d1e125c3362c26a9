import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build, open } from "toolsift";
import { differByTypos } from "../playground/teach/ticks.ts";
import { filesIn, SITE } from "../scripts/site.ts";
import { holdingModel, tool } from "./helpers.js";
import { accessible, choose, playground } from "./playground.js";

async function teaching(t, options) {
  const { page, shows } = await playground(t, options);
  await page.click("#tab-teach");
  const mark = (name) => page.locator("#marks label", { hasText: name }).first();
  return {
    page,
    shows,
    mark,
    ticked: () => page.locator("#ticked button").allInnerTexts(),
    row: (text) => page.locator("#examples li", { hasText: text }),
    give: (text) =>
      page.setInputFiles("#examples-file", {
        name: "mine.jsonl",
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      }),
    async tick(name) {
      await page.fill("#other", name);
      await mark(name).locator("input").check();
    },
    async downloaded(button) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
      return readFileSync(await download.path());
    },
  };
}

test("Teach: ticks belong to one request, and corrections last", async (t) => {
  const viewport = { width: 1280, height: 800 };
  const { page, shows, mark, tick, ticked, row } = await teaching(t, { viewport });
  await page.fill("#lesson", "Going dark for two hours!");
  await page.keyboard.press("Enter");
  await page.locator("#marks input:focus").waitFor();
  await tick("merge_pull_request");
  await page.fill("#other", "");
  await mark("merge_pull_request").waitFor({ state: "detached" });
  assert.equal(await page.locator("#marks :checked").count(), 0, "it isn't put among the hits");
  assert.deepEqual(await ticked(), ["merge_pull_request ✕"]);
  const { y, height } = await page.locator("#add-example").boundingBox();
  assert.ok((await page.evaluate(() => scrollY)) === 0 && y + height <= viewport.height);
  await page.click("#add-example");
  await shows("#outcome-taught", "first for 1 of 1 request. Without teaching, they did for none.");
  await shows("#outcome-others", "takes five examples");
  assert.match(await row("Going dark").innerText(), /rank (over )?\d+ → 1/);

  await page.fill("#lesson", "going dark, for two hours");
  await shows("#lesson-note", "You taught this as “Going dark for two hours!”");
  await tick("create_issue");
  await page.click("#add-example");
  await shows("#examples li", /going dark, for.*create_issue.*merge_pull_request/);
  assert.equal(await page.innerText("#examples-count"), "1 example");

  await page.fill("#lesson", "one reqeust");
  await tick("create_issue");
  await page.fill("#lesson", "another request");
  assert.deepEqual(await ticked(), []);
  await page.fill("#lesson", "one req");
  await page.keyboard.type("uest");
  assert.deepEqual(await ticked(), ["create_issue ✕"], "a typo was fixed");

  await page.click("#sample-examples");
  await shows("#outcome-taught", "first for 10 of 10 requests");
  await shows("#examples-status", "Added 9 sample examples. Kept your own tools for 1 request.");
  await shows("#outcome-others", /10 examples were each held out.*top 5 for \d+ of them/);
  assert.match(await row("going dark, for").innerText(), /merge_pull_request/);
  await page.fill("#lesson", "bat signal, checkout is down");
  await shows("#marks .moved", "up from");
  await row("going dark, for").getByRole("button", { name: "Edit" }).click();
  await shows("#ticked", "create_issue");
  await accessible(page);
});

test("Teach: a loaded index's examples are edited and removed by keyboard, on a phone", async (t) => {
  const index = await build([tool("merge", "Merge a branch"), tool("land", "Land a plane")]);
  const untaught = await index.save();
  await index.align([{ query: "Land it!", gold: "merge" }]);
  const viewport = { width: 390, height: 800 };
  const { page, shows, ticked, downloaded } = await teaching(t, { viewport });
  await choose(page, "taught.sift", await index.save());
  await shows("#examples li", /Land it!.*merge.*rank 2 → 1/);
  await shows("#outcome-others", "hasn’t been measured");
  await page.press("#train", "Enter");
  await shows("#outcome-others", "takes five examples");

  await page.press("#examples:not([aria-busy]) button[aria-label^=Edit]", "Enter");
  await shows("#lesson-note", "You are editing “Land it!”");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("land my work");
  assert.deepEqual(await ticked(), ["merge ✕"]);
  await page.keyboard.press("Enter");
  await shows("#examples li", "land my work");
  assert.equal(await page.locator("#examples li").count(), 1);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  await page.press("#examples button[aria-label^=Remove]", "Enter");
  await shows("#examples-count:focus", "No examples yet");
  assert.ok(await page.isHidden("#outcome"));
  assert.ok((await downloaded("#download")).equals(untaught));
  await page.click("#undo");
  await shows("#examples li", "land my work");
});

test("Teach: examples go in and out as JSON Lines; a bad file and a refused training lose nothing", async (t) => {
  const { page, shows, give, downloaded } = await teaching(t);
  const lines = (...gold) =>
    gold.map((id, at) => `${JSON.stringify({ query: `<b>${at}</b>`, gold: [id] })}\n`).join("");
  const good = lines("send_email", "create_issue");
  await give(good);
  await shows("#examples li", "<b>1</b>");
  await give(lines("create_issue", "no_such_tool"));
  await shows("#problem", /2.*no_such_tool/);
  assert.equal(String(await downloaded("#export-examples")), good);
  const saved = await open(await downloaded("#download"));
  assert.equal((await saved.search("<b>0</b>")).hits[0].id, "send_email");

  await page.click("#undo");
  await shows("#examples-count", "No examples yet");
  const jobs = "paint bake sail knit weld mow sing fish dig".split(" ");
  await choose(page, "jobs.json", JSON.stringify(jobs.map((job) => tool(job, job))));
  await shows("#marks", "Type a request");
  // Most of these name one tool and are labelled with another.
  const examples = [
    ["bake zorp blick quux", "mow"],
    ["knit zorp blick quux x2", "mow"],
    ["mow weld zorp blick quux x3", "mow"],
    ["mow zorp blick quux", "sail"],
    ["paint paint zorp blick quux x5", "knit"],
    ["knit mow zorp blick quux x6", "weld"],
    ["bake knit zorp blick quux x7", "bake"],
  ];
  await give(examples.map(([query, gold]) => JSON.stringify({ query, gold })).join("\n"));
  await shows("#outcome-taught", "first for 7 of 7 requests");
  assert.match(await page.innerText("#outcome-others"), /made other requests worse/);
});

test("Teach: a typo is told from another request", () => {
  for (const typed of ["Lock the door!", "lokc teh door", "lock the dor", "lockthe door"])
    assert.ok(differByTypos(typed, "lock the door"), typed);
  for (const typed of ["", "unlock the door", "lock the car", "lock the door later"])
    assert.ok(!differByTypos(typed, "lock the door"), typed);
  assert.ok(!differByTypos("plan a", "plan b") && !differByTypos("请开灯", "请关灯"));
});

test("Teach: a late or failed model loses no typed request and no teaching", async (t) => {
  const held = holdingModel(filesIn(SITE));
  const { page, shows, give } = await teaching(t, { serving: held.serving, byKeywords: true });
  await page.fill("#lesson", "grab us a room");
  await shows("#marks", "once the model has arrived");
  await held.refuse();
  await shows("#problem", "503");
  await give('{"query": "zap it", "gold": ["merge_pull_request"]}');
  await held.send();
  await shows("#examples-count", "1 example");
  assert.equal(await page.inputValue("#lesson"), "grab us a room");

  await page.reload();
  await held.refuse();
  await shows("#problem", "503");
  await choose(page, "more.json", JSON.stringify([tool("bake", "Bake a cake")]));
  await held.send();
  await shows("#source-about", "151 tools from 11 sources, taught 1 example");
});
