import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build } from "toolsift";
import { checked } from "../playground/ask/checking.ts";
import { csvOf } from "../playground/ask/csv.ts";
import { FOR_THE_SAMPLE, suggestionsFor } from "../playground/ask/suggestions.ts";
import { calling, saying, standIn } from "./helpers.js";
import { accessible, choose, playground } from "./playground.js";

async function askScreen(t, options) {
  const { page, shows } = await playground(t, options);
  await page.click("#tab-ask");
  await shows("#answer .value", /^13$/);
  const textsOf = (selector) => page.locator(selector).allInnerTexts();
  const ask = async (question, answer) => {
    await page.fill("#question", question);
    await page.press("#question", "Enter");
    await shows("#answer .value", answer);
  };
  const suggestions = async () => {
    await page.locator("#question-ideas[aria-busy=false]").waitFor();
    return textsOf("#question-ideas button");
  };
  const saved = async (name) => {
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: `Download ${name} as CSV` }).press("Enter");
    return readFileSync(await (await saving).path(), "utf8");
  };
  return { page, shows, textsOf, ask, suggestions, saved };
}

test("Ask: the sample's suggestions, rows and readings by keyboard, then a doubtful CSV and an LLM", async (t) => {
  const llm = await standIn(
    t,
    calling("aggregate", { op: "count" }),
    saying('{"answer":"two","citations":["all"]}'),
  );
  const { page, shows, textsOf, ask, suggestions, saved } = await askScreen(t, {
    allowed: llm.url,
  });
  assert.deepEqual(await textsOf("#steps code"), ["filter", "aggregate"]);
  const all = FOR_THE_SAMPLE.map(({ question }) => question);
  assert.deepEqual(await suggestions(), all);

  await page.getByRole("button", { name: "three trails" }).press("Enter");
  await shows("#evidence h3", "3 rows behind the answer");
  await shows("#evidence tbody tr:first-child", /^Seven Lakes Trek56.8/);
  assert.deepEqual(await textsOf("#evidence tbody th"), await textsOf("#answer li"));
  await page.locator("#evidence .grid").press("Tab");
  await page.keyboard.press("Enter");
  await shows("#row[open]", /Seven Lakes Trek[\s\S]*trails.csv[\s\S]*dogs_allowed/);
  await page.keyboard.press("Escape");
  await shows(":focus", /^Seven Lakes Trek$/);

  await ask("how many hard trails were closed by avalanches?", "avalanches");
  await page.locator("#evidence li button").first().press("Enter");
  await page.getByRole("button", { name: "Close", exact: true }).press("Enter");
  await page.locator("#readings button").first().press("Enter");
  await shows("#evidence h3", "16 rows");
  await shows("#answer .value", /^16$/);
  await shows("#readings [aria-pressed=true]:focus", "hard");

  const sales = "id;Item;Price;Sold\n1;lamp;12,50;01/02/2024\n2;desk;100;03/04/2024\n";
  await choose(page, "sales.csv", sales);
  await shows("#problem", "date:dmy");
  await page.fill("#types", "Sold=date:dmy");
  await page.press("#types", "Enter");
  await shows("#fields", "2024-02-01 to 2024-04-03");
  await ask("sum of the prices", "112.5");
  assert.equal((await saved("rows")).split("\r\n")[1], "1,lamp,12.5,2024-02-01");

  await page.getByText("Use an LLM").click();
  await page.fill("#llm-url", llm.url);
  assert.equal(llm.requests.length, 0);
  await ask("sum of the prices", "two");
  await shows("#evidence td", "lamp");
});

test("Ask: two tables that share ids, many groups and CSV, at a phone's width", async (t) => {
  const screen = await askScreen(t, { viewport: { width: 390, height: 800 } });
  const { page, shows, textsOf, ask, suggestions, saved } = screen;
  const table = (name, rows) => ({
    name,
    mimeType: "text/csv",
    buffer: Buffer.from(["account,shop,profit,memo", ...rows].join("\n")),
  });
  const rowOf = (_, at) => `0${at},shop ${at % 30},${(at % 30) - 10},<b>café</b>`;
  await page.setInputFiles("#files", [
    table("east.csv", Array.from({ length: 120 }, rowOf)),
    table("west.csv", ['007,shop 0,-10,"=1+1, ""or""\nso"', "008,shop 29,24,"]),
  ]);
  await shows("#fields", "profit");
  assert.ok((await suggestions()).includes("What is the average profit by shop?"));

  await ask("what is the highest profit?", /^24$/);
  await shows("#evidence tbody", /^224008shop 29$/);

  await ask("total profit by shop", "30 groups");
  await shows("#evidence [role=status]", "1 to 10 of 122");
  await shows("#evidence td", "<b>café</b>");
  await page.locator("#evidence").getByLabel("Page", { exact: true }).fill("99");
  await page.keyboard.press("Enter");
  await shows("#evidence [role=status]", "121 to 122 of 122");
  assert.deepEqual(await textsOf("#evidence td:nth-child(2)"), ["west.csv", "west.csv"]);

  const widthsOf = (selector) =>
    page
      .locator(selector)
      .evaluateAll((bars) => bars.map(({ style }) => [style.left, style.width]));
  assert.deepEqual((await widthsOf(".track span")).at(0), ["33.3333%", "66.6667%"]);
  await page.locator("#answer").getByRole("button", { name: "Next" }).press("Enter");
  await shows("#answer tbody tr:last-child", /^shop 0-50$/);
  assert.deepEqual((await widthsOf(".track .negative")).at(-1), ["0%", "33.3333%"]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await accessible(page);

  const groups = (await saved("groups")).split("\r\n");
  assert.deepEqual(groups.slice(0, 2), ["\uFEFFshop,sum of profit", "shop 29,100"]);
  assert.equal(groups.at(-2), "shop 0,-50");
  const rows = (await saved("rows")).split("\r\n");
  assert.equal(rows[0], "\uFEFFaccount,shop,profit,memo,file");
  assert.equal(rows[121], `"=""007""",shop 0,-10,"'=1+1, ""or""\nso",west.csv`);
  assert.equal(rows.length, 124);
});

test("Ask: a suggestion is dropped unless its answer is that of its calls", async (t) => {
  const data = "name,colour,price,weight\na,red,1,9\nb,red,2,8\nc,blue,3,7\nd,blue,9,1\n";
  const index = await build([{ label: "things.csv", data }], { model: "none" });
  t.after(() => index.dispose());
  const by = (field) => ({ op: "group_by", by: "colour", metric: "average", field });
  const top = (field) => ({ op: "top_k", field, k: 3 });
  const colour = (value) => ({ field: "colour", value });
  const passing = async (...kinds) => {
    const questions = [];
    for await (const question of checked(index, kinds, t.signal)) questions.push(question);
    return questions.length;
  };
  for (const [question, right, wrong] of [
    ["how many are red?", { where: colour("red") }, { where: colour("blue") }],
    ["average price by colour", { aggregate: by("price") }, { aggregate: by("weight") }],
    ["top 3 by price", { aggregate: top("price") }, { aggregate: top("weight") }],
    [
      "what is the weight of the three with the highest price?",
      { aggregate: top("price"), gives: "weight" },
      { aggregate: top("price"), gives: "colour" },
    ],
  ]) {
    assert.equal(await passing([{ question, ...right }]), 1, question);
    assert.equal(await passing([{ question, ...wrong }]), 0, question);
  }
});

test("Ask: suggestions name rows by their ids, and don't group by what seldom repeats", async (t) => {
  const rowOf = (_, at) => `${100 + 3 * at},0${at % 11}11,2024-01-${10 + at},${at * at}`;
  const data = ["order_id,zip,sold,amount", ...Array.from({ length: 12 }, rowOf)].join("\n");
  const index = await build([{ label: "orders.csv", data }], { model: "none" });
  t.after(() => index.dispose());
  const answers = [];
  for await (const question of checked(index, suggestionsFor(await index.fields()), t.signal)) {
    assert.doesNotMatch(question, /zip/);
    answers.push((await index.ask(question)).text);
  }
  assert.ok(answers.includes("133\n130\n127"), String(answers));
});

test("Ask: text in a CSV stays text, and numbers stay numbers", () => {
  const written = (cell) => csvOf([[cell]]).slice(1, -2);
  const converted = ["007", "9007199254740993", "1E5", "+1 555 0100", "3-4", "SEPT2", "5%", "TRUE"];
  for (const text of converted) assert.equal(written(text), `"=""${text}"""`);
  for (const text of ["=A1", "+A1", "-A1", "@A1", " =A1"]) assert.equal(written(text), `'${text}`);
  for (const text of ["a,b", "a;=A1", "a\nb"]) assert.equal(written(text), `"${text}"`);
  for (const cell of [-1.5, true, "2024-03-05", "東京", "B12"])
    assert.equal(written(cell), `${cell}`);
  assert.equal(written(null), "");
});
