// The cases that the Go client runs too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { build, chatEndpoint } from "toolsift";
import { serve } from "../scripts/site.ts";
import { inRepository } from "./helpers.js";

const table = JSON.parse(readFileSync(inRepository("internal/llm/testdata/providers.json")));
const index = await build([{ label: "bridges.csv", data: table.corpus }]);

const valueAt = (data, path) => path.split(".").reduce((value, key) => value?.[key], data) ?? null;
const hasValues = (data, values) =>
  Object.entries(values).every(([path, value]) => isDeepStrictEqual(valueAt(data, path), value));

/** Gives each turn's reply to the first request that meets its rules, and takes the turn off the list. */
async function provider(t, turns) {
  const { url, close } = await serve(async (request, response) => {
    const body = await json(request);
    const refusal = turns.length
      ? turns[0].rules?.find(({ needs }) => !hasValues(body, needs))?.refusal
      : "There are no more turns.";
    const reply = refusal ? { error: { message: refusal } } : turns.shift().reply;
    response.writeHead(refusal ? 400 : 200).end(JSON.stringify(reply));
  });
  t.after(close);
  return url;
}

for (const { name, ask, search, fields, turns, unusedTurns = 0, want } of table.cases) {
  test(name, async (t) => {
    const llm = chatEndpoint({ url: await provider(t, turns), fields });
    const result = await (ask ? index.ask(ask, { llm }) : index.search(search, { llm }));
    assert.ok(hasValues(result, want), JSON.stringify(result));
    assert.equal(turns.length, unusedTurns);
  });
}

test("the chat's own fields can't be set", () => {
  const endpoint = { url: "http://localhost", fields: { stream: true } };
  assert.throws(() => chatEndpoint(endpoint), /"stream"/);
});
