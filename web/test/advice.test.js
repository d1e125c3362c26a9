// What each adapter passes on and says at each degree of match, and what it takes from the conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "toolsift";
import { rankTools } from "toolsift/ai";
import { anthropicSearch } from "toolsift/anthropic";
import { chatSearch, responsesSearch } from "toolsift/openai";
import { followWebMcp } from "toolsift/webmcp";
import { calling, tool } from "./helpers.js";

const tools = [
  tool("delete_file", "Delete a file"),
  tool("delete_event", "Delete a calendar event"),
];
const real = await build(tools);
const input = { query: "delete it" };
const use = [{ type: "tool_use", id: "u", name: "search_tools", input }];

/** The real index, with its verdict replaced, so that each degree is tested whatever the ranker's weights. */
function judging(verdict) {
  const contexts = [];
  const search = async (query, options) => {
    contexts.push(options.context);
    return { hits: (await real.search(query, options)).hits, ...verdict };
  };
  return { search, contexts, update: async () => {} };
}

async function webMcpTool(index) {
  let registered;
  const context = Object.assign(new EventTarget(), {
    getTools: async () => [],
    registerTool: (tool) => (registered = tool),
  });
  await followWebMcp(index, { context });
  return registered;
}

/** Each gives all that the model is sent about one search. */
const adapters = {
  async anthropic(index, messages) {
    const sift = anthropicSearch(index);
    const [{ content }] = await sift.answer(use, messages);
    assert.ok(content.every(({ type }) => type === "tool_reference"));
    return [content, sift.tools];
  },
  responses: (index, messages) =>
    responsesSearch(index).answer([{ type: "tool_search_call", arguments: input }], messages),
  chat: (index, messages) =>
    chatSearch(index).answer(calling("search_tools", input).choices[0].message, messages),
  webmcp: async (index) => (await webMcpTool(index)).execute(input),
};

for (const [verdict, weak, stop] of [
  [{ match: "strong", noMatch: false }, false, false],
  [{ match: "weak", noMatch: true }, true, false],
  [{ match: "none", noMatch: true }, false, true],
  [{ noMatch: true }, true, false],
  [{ noMatch: false }, false, false],
]) {
  test(`the hits are passed on, with the right advice, for ${JSON.stringify(verdict)}`, async () => {
    for (const [name, search] of Object.entries(adapters)) {
      const sent = JSON.stringify(await search(judging(verdict)));
      const says = [/delete_file/, /weak matches/, /don't search/].map((words) => words.test(sent));
      assert.deepEqual(says, [true, weak, stop], name);
    }
    assert.equal((await rankTools({ index: judging(verdict) })({ ...input, tools })).length, 2);
  });
}

test("Anthropic: advice about tools that are already loaded comes as text, and changes no definition", async () => {
  const verdict = { match: "strong" };
  const sift = anthropicSearch(judging(verdict));
  await sift.answer(use);
  const before = JSON.stringify(sift.tools);
  verdict.match = "weak";
  const [{ content }] = await sift.answer(use);
  assert.match(content[0].text, /weak matches.*delete_file/s);
  assert.equal(JSON.stringify(sift.tools), before);
});

test("the user's last turns are the context, without tool results or the query itself", async () => {
  const messages = [
    { role: "user", content: "too old" },
    { role: "user", content: [{ type: "text", text: "one" }, { type: "image" }] },
    { role: "assistant", content: "a reply" },
    { role: "user", content: [{ type: "tool_result", content: "a result" }] },
    { type: "function_call_output", output: "another" },
    { role: "user", content: [{ type: "input_text", text: "two" }] },
    { role: "user", parts: [{ type: "text", text: "語".repeat(50_000) }] },
    { role: "user", content: input.query },
  ];
  const index = judging({ match: "strong" });
  for (const name of ["anthropic", "responses", "chat"]) await adapters[name](index, messages);
  await rankTools({ index, messages: () => messages })({ ...input, tools });
  assert.deepEqual(index.contexts, Array(4).fill(["one", "two", "語".repeat(2000)]));
  await (await webMcpTool(index)).execute({ ...input, context: "three" });
  assert.deepEqual(index.contexts.at(-1), ["three"]);
});
