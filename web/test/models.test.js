// The precise model, an index of an earlier fast model, and earlier turns with each kind of model.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build, open } from "toolsift";
import { idsOf, inRepository, tool } from "./helpers.js";

const tools = [
  tool("delete_file", "Delete a file"),
  tool("delete_event", "Delete a calendar event"),
];
const best = async (index, context) => idsOf(await index.search("now delete it", { context }))[0];

test("an index of an earlier fast model is embedded again, once, with what it was taught", async () => {
  const old = (name) => readFileSync(inRepository(`core/testdata/v1/${name}`));
  const index = await open(old("tools.sift"));
  assert.deepEqual(index.info.model, (await build(tools)).info.model);
  assert.match(index.info.warnings[0], /embedded again/);
  assert.equal(idsOf(await index.search("do the blue form"))[0], "send_receipt");
  const again = await open(await index.save());
  assert.deepEqual([again.info.warnings, again.info.policy.examples], [undefined, 4]);
  const corpus = await open(old("corpus.sift"));
  assert.ok(corpus.info.trained);
  assert.equal((await corpus.ask("How many steel bridges are there?")).answer, 3);
});

test("precise is found by name in a clone, and for an index that it built", async () => {
  const index = await open(await (await build(tools, { model: "precise" })).save());
  assert.equal(index.info.model.name, "precise");
  assert.equal(idsOf(await index.search("cancel the meeting"))[0], "delete_event");
});

test("earlier turns are a string or a list, within a limit", async () => {
  const index = await build(tools);
  assert.equal(await best(index, "open the budget file"), "delete_file");
  assert.equal(await best(index, ["hello", "find the calendar event"]), "delete_event");
  await assert.rejects(best(index, "x".repeat(33_000)), { code: "limit" });
  await assert.rejects(best(index, [1]), /a string or a list of strings/);
});

test("an embedder of the caller's reads earlier turns too", async () => {
  const vectorOf = (text) => [+/file|pdf/.test(text), +/event|meeting/.test(text), 0.5];
  const index = await build(tools, { model: async (texts) => texts.map(vectorOf) });
  for (const [context, id] of [
    ["get the pdf", "delete_file"],
    [["find my meeting"], "delete_event"],
  ])
    assert.equal(idsOf(await index.search("drop that", { context, mode: "vector" }))[0], id);
});

test("a reader answers from prose, and an embedding model isn't taken for one", async () => {
  const file = (name) => readFileSync(inRepository(`internal/testkit/testdata/${name}`));
  const [index, reader] = [await build(file("mills.jsonl")), file("reader.siftmodel")];
  const query = "Where was the designer of Harrow Mill born?";
  assert.equal((await index.ask(query)).sentence.id, "voss");
  assert.equal((await index.ask(query, { reader })).answer, "Tarnby");
  const examples = [{ query, answer: "Tarnby", gold: ["mill", "voss"] }];
  assert.equal((await index.evaluate(examples, { reader })).answers[0].answerF1, 100);
  const fast = inRepository("core/fastmodel/fast.siftmodel");
  await assert.rejects(index.ask(query, { reader: fast }), /isn't a reader/);
});
