import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import OpenAI from "openai";
import { build } from "toolsift";
import { rankTools } from "toolsift/ai";
import { followMcp } from "toolsift/mcp";
import { chatSearch, chatTool } from "toolsift/openai";
import { safeDefinitions } from "toolsift/tools";
import { yamlToJson } from "../dist/yaml.js";
import { inRepository, saying, standIn, tool } from "./helpers.js";

const none = { model: "none" };
const split = {
  "hives.yaml": "openapi: 3.1.0\npaths:\n  /hives: {$ref: routes/all.yml}\n",
  "routes/all.yml": "get:\n  parameters: [$ref: '../shared.json#/Size']\ndelete: {}\n",
  "shared.json": '{"Size":{"name":"size","in":"query"}}',
};
const labelled = Object.entries(split).map(([label, data]) => ({ label, data }));

test("YAML gives the same JSON as in Go", async () => {
  const cases = JSON.parse(readFileSync(inRepository("internal/conformance/yaml.json")));
  for (const [yaml, json] of cases) {
    const got = await yamlToJson("f", new TextEncoder().encode(yaml));
    assert.equal(got.replaceAll("\n", "").trim(), json);
  }
});

test("bad YAML is refused with its line", async () => {
  const levels = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
  for (const [text, expected] of [
    ["a: 1\nb: [\n", { code: "invalid", message: /malformed YAML/ }],
    ["a: 1\na: 2\n", { code: "invalid", line: 2 }],
    ["# tools\n- name: a\n\n- name: a\n", { line: 4, message: /first on line 2/ }],
    ["a: &a [*a]\n", { code: "limit" }],
    [`a: ${"[".repeat(20_000)}`, { code: "limit" }],
    [`a0: &a0 x\n${levels.join("\n")}`, { code: "limit", message: /aliases expand/ }],
  ]) {
    await assert.rejects(build(text, none), expected);
  }
});

test("the files of a split document open as one source", async () => {
  const files = labelled.map(({ label, data }) => new File([data], label.split("/").pop()));
  const updated = await build([], none);
  await updated.update({ replace: labelled });
  const embedded = await build(labelled, { model: (texts) => texts.map(() => [1, 0]) });
  for (const index of [await build(labelled, none), await build(files, none), updated, embedded]) {
    assert.deepEqual([index.info.tools, index.info.sources.length], [2, 1]);
    assert.deepEqual((await index.get("GET /hives")).record.in, { size: "query" });
  }
});

test("a $ref is never fetched", async (t) => {
  const { url, requests } = await standIn(t, { get: {} });
  const document = `openapi: 3.0.3\npaths: {/a: {$ref: "${url}/a.json"}}`;
  await assert.rejects(build(document, none), { code: "invalid", message: /nothing is fetched/ });
  assert.equal(requests.length, 0);
});

/** Holds if a schema has none of what OpenAI refuses a whole request for. */
function isAccepted(schema) {
  if (typeof schema !== "object" || schema === null) return true;
  const patterns = [schema.pattern, ...Object.keys(schema.patternProperties ?? {})];
  if (patterns.some((p) => typeof p === "string" && /\\p\{|\(\?<?[=!]|\(\?<\w|\[$/.test(p)))
    return false;
  return Object.entries(schema).every(([key, value]) =>
    /^(min|max)[A-Zi]/.test(key) ? typeof value === "number" : isAccepted(value),
  );
}

test("no pattern or count that fails a request is passed on", async (t) => {
  const properties = {
    name: { type: "STRING", pattern: "^\\p{L}+$", maxLength: "40", description: "Whose" },
    code: { anyOf: [{ pattern: "^(?!0)\\d+$" }, { pattern: "(?<n>a)" }, { pattern: "[" }] },
    tags: { type: "ARRAY", minItems: "1", max_items: "5", items: { minimum: "0.5", maximum: "" } },
    more: { propertyNames: { pattern: "(?<=a)b" }, patternProperties: { "\\p{Lu}": {} } },
    pattern: { type: "string", pattern: "^(?:[a-z]\\.)+\\d{2}$" },
  };
  const parameters = { type: "OBJECT", properties };
  const index = await build([{ name: "label_jar", description: "Label a jar", parameters }], none);
  const { url, requests } = await standIn(t, (response) => {
    response.statusCode = isAccepted(requests.at(-1).tools) ? 200 : 400;
    response.end(JSON.stringify(saying("done")));
  });
  const client = new OpenAI({ baseURL: url, apiKey: "test" });
  const send = (tools) => client.chat.completions.create({ model: "m", messages: [], tools });
  await assert.rejects(send([{ function: { parameters } }]), { status: 400 });
  await send([chatTool({ name: "a", description: "", inputSchema: parameters })]);
  const sift = chatSearch(index);
  await sift.load({ query: "label_jar" });
  await send(sift.tools);
  const sent = requests.at(-1).tools[1].function.parameters;
  assert.deepEqual(sent, safeDefinitions(await index.list())[0].inputSchema);
  const { name, tags, pattern } = sent.properties;
  assert.deepEqual([name.maxLength, tags.maxItems, tags.items], [40, 5, { minimum: 0.5 }]);
  assert.equal(name.description, "Whose\nMust match the pattern ^\\p{L}+$");
  assert.deepEqual(pattern, properties.pattern);
});

test("a filter that JSON would drop is refused", async () => {
  const tools = [tool("drop_hive", "Delete a hive")];
  const index = await build(tools, none);
  const refusal = { code: "invalid", message: /can't be a/ };
  for (const filter of [() => false, { deny: () => true }, { fields: { a: /b/ } }, new Map()]) {
    await assert.rejects(index.search("hive", { filter }), refusal);
    await assert.rejects(chatSearch(index, { filter }).load({ query: "hive" }), refusal);
    await assert.rejects(rankTools({ index, filter })({ query: "hive", tools }), refusal);
  }
  const stray = { message: /no option "filter"/ };
  await assert.rejects(index.list({ filter: () => false }), stray);
  await assert.rejects(followMcp(index, "m", {}, { filter: () => false }), stray);
  assert.equal((await index.search("hive", { filter: undefined })).hits.length, 1);
});

test("an empty MCP cursor is followed, unless it leads back to the start", async () => {
  const page = (name, nextCursor) => ({ tools: [tool(name, "Weigh a hive")], nextCursor });
  for (const pages of [
    { start: page("a", ""), "": page("b") },
    { start: page("a", "2"), 2: page("b", ""), "": page("a", "2") },
  ]) {
    const listTools = async (params) => pages[params?.cursor ?? "start"];
    const index = await build([], none);
    await followMcp(index, "m", { listTools, getServerCapabilities: () => ({}) });
    assert.equal(index.info.tools, 2);
  }
});

test("an embedder serves sources with and without vectors of their own", async () => {
  const own = { label: "a", data: [{ ...tool("a", "One"), vector: [0, 1] }] };
  const bare = { label: "b", data: [tool("b", "Two")] };
  const index = await build([own, bare], { model: (texts) => texts.map(() => [1, 0]) });
  assert.equal(index.info.tools, 2);
});

test("a document's long ids keep their digits, and a schema's bounds stay numbers", async () => {
  const long = "9007199254740993123";
  const index = await build(
    [
      { label: "d", data: `{"id":"a","text":"memo \\",${long}","owners":[${long},5]}` },
      { label: "t", data: `[{"name":"memo","inputSchema":{"maximum":${long}}}]` },
    ],
    none,
  );
  const { hits } = await index.search("memo");
  const { document, tool: bounded } = Object.fromEntries(hits.map((hit) => [hit.kind, hit.record]));
  assert.deepEqual(document, { id: "a", text: `memo ",${long}`, owners: [long, 5] });
  assert.equal(bounded.inputSchema.maximum, Number(long));
});
