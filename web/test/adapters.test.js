import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { generateText, jsonSchema, stepCountIs, toolSearch } from "ai";
import OpenAI from "openai";
import { build, chatEndpoint } from "toolsift";
import { rankTools } from "toolsift/ai";
import { anthropicSearch } from "toolsift/anthropic";
import { followMcp } from "toolsift/mcp";
import { chatSearch, responsesSearch } from "toolsift/openai";
import { definitionOf, safeDefinitions } from "toolsift/tools";
import { calling, saying, standIn, tool, until, workplace } from "./helpers.js";

const namesIn = async (index) => (await index.list()).map(({ name }) => name);

test("Anthropic: references are deferred tools, which stay as they were", async (t) => {
  const using = (query) => ({
    content: [{ type: "tool_use", id: "u1", name: "search_tools", input: { query } }],
  });
  const turns = [
    using("forward an email"),
    using("forward an email or book a hotel"),
    using("xylophone zebra quantum"),
    { content: [] },
  ];
  const { url, requests } = await standIn(t, ...turns);
  const index = await build(workplace);
  const sift = anthropicSearch(index);
  const client = new Anthropic({ baseURL: url, apiKey: "test" });
  const messages = [{ role: "user", content: "help" }];
  for (const _ of turns) {
    const { content } = await client.messages.create({
      model: "m",
      max_tokens: 9,
      tools: sift.tools,
      messages,
    });
    messages.push(
      { role: "assistant", content },
      { role: "user", content: await sift.answer(content) },
    );
    await index.update({
      upsert: [
        { label: "mail.json", data: [tool("forward_email", "Forward an email, now changed")] },
      ],
    });
  }
  const [first, second, third, last] = requests;
  const references = second.messages[2].content[0].content;
  assert.deepEqual(references[0], { type: "tool_reference", tool_name: "forward_email" });
  assert.equal(first.tools.length, 1);
  assert.deepEqual(
    second.tools.slice(1).map((t) => [t.name, t.defer_loading]),
    references.map((r) => [r.tool_name, true]),
  );
  assert.ok(third.tools.length > second.tools.length);
  assert.equal(
    JSON.stringify(third.tools.slice(0, second.tools.length)),
    JSON.stringify(second.tools),
  );
  assert.match(JSON.stringify(last), /No tool matches|only weak matches/);
  await index.update({ removeSources: ["mail.json"] });
  const resumed = anthropicSearch(index, { loaded: JSON.parse(JSON.stringify(sift.loaded)) });
  assert.equal(JSON.stringify(resumed.tools), JSON.stringify(last.tools));
  assert.equal(resumed.resolve("forward_email").source, "mail.json");
});

test("OpenAI Responses: a client search is answered with its tools", async (t) => {
  const call = {
    type: "tool_search_call",
    execution: "client",
    call_id: "c1",
    arguments: { query: "create a contact" },
  };
  const { url, requests } = await standIn(t, { output: [call] }, { output: [] });
  const sift = responsesSearch(await build(workplace), { k: 2 });
  const client = new OpenAI({ baseURL: url, apiKey: "test" });
  const { output } = await client.responses.create({
    model: "m",
    tools: sift.tools,
    input: "help",
  });
  await client.responses.create({
    model: "m",
    tools: sift.tools,
    input: [...output, ...(await sift.answer(output))],
  });
  const { tools, ...answer } = requests[1].input[1];
  assert.deepEqual(answer, {
    type: "tool_search_output",
    execution: "client",
    call_id: "c1",
    status: "completed",
  });
  assert.deepEqual([tools.length, tools[0].type, tools[0].name], [2, "function", "createContact"]);
  assert.ok(Object.keys(tools[0].parameters.properties).length > 0);
  assert.deepEqual(requests[1].tools, requests[0].tools);
});

test("OpenAI Chat: names are safe and map back, within 128 tools", async (t) => {
  const awkward = ["search", "files/read.all", "検索", "x".repeat(90), "search_tools", "mine"];
  const data = [...awkward, ...Array.from({ length: 80 }, (_, i) => `t${i}`)].map((name) =>
    tool(name, "Find a widget"),
  );
  const index = await build(
    [
      { label: "a", data },
      { label: "b", data },
    ],
    { model: "none" },
  );
  const sift = chatSearch(index, { k: 200, reserved: ["mine"] });
  const { url, requests } = await standIn(
    t,
    calling("search_tools", { query: "widget" }),
    saying("done"),
  );
  const client = new OpenAI({ baseURL: url, apiKey: "test" });
  for (const name of awkward) await sift.load({ query: name }, sift.loaded.length + 2);
  const { message } = (
    await client.chat.completions.create({ model: "m", tools: sift.tools, messages: [] })
  ).choices[0];
  const messages = [message, ...(await sift.answer(message))];
  await client.chat.completions.create({ model: "m", tools: sift.tools, messages });
  const names = requests[1].tools.map((t) => t.function.name);
  assert.equal(new Set([...names, "mine"]).size, 128);
  assert.ok(names.every((name) => /^[\w-]{1,64}$/.test(name)));
  const keys = names
    .slice(1, 13)
    .map((name) => `${sift.resolve(name).source} ${sift.resolve(name).id}`);
  assert.deepEqual(
    keys,
    awkward.flatMap((name) => [`a ${name}`, `b ${name}`]),
  );
  const [mended] = await chatSearch(index).answer({
    tool_calls: [{ id: "1", function: { name: "search_tools", arguments: "{" } }],
  });
  assert.match(mended.content, /must be/);
});

test("Vercel AI SDK: a deferred tool is found by meaning, and called", async (t) => {
  const deferred = (description) => ({
    description,
    deferLoading: true,
    inputSchema: jsonSchema({ type: "object" }),
    execute: async () => description,
  });
  const tools = {
    sendEmail: deferred("Send an email"),
    bookFlight: deferred("Book a plane ticket"),
    payBill: deferred("Pay a bill"),
  };
  const index = await build([
    tool("bookFlight", "Book a plane ticket"),
    tool("other", "Fly by plane"),
  ]);
  for (const search of [rankTools(), rankTools({ index })]) {
    const { url, requests } = await standIn(
      t,
      calling("find", { query: "reserve a flight" }),
      calling("bookFlight", {}),
      saying("done"),
    );
    const { steps } = await generateText({
      model: createOpenAI({ baseURL: url, apiKey: "test" }).chat("m"),
      tools: { ...tools, find: toolSearch({ search, maxResults: 1 }) },
      stopWhen: stepCountIs(4),
      prompt: "help",
    });
    assert.deepEqual(
      requests.slice(0, 2).map((r) => r.tools.map((t) => t.function.name).sort()),
      [["find"], ["bookFlight", "find"]],
    );
    assert.equal(steps[1].toolResults[0].output, "Book a plane ticket");
  }
});

test("MCP of 2025: pages and changes are followed, and a stuck cursor loses nothing", async (t) => {
  let names = ["a", "b", "c"];
  let stuck = false;
  const server = new Server(
    { name: "s", version: "1" },
    { capabilities: { tools: { listChanged: true } } },
  );
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    const nextCursor = stuck ? "1" : at + 1 < names.length ? String(at + 1) : undefined;
    return { tools: [tool(names[at], "A tool")], nextCursor };
  });
  const client = new OldClient({ name: "c", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  t.after(() => client.close());
  const errors = [];
  const index = await build([]);
  await followMcp(index, "s", client, { onError: (error) => errors.push(error.message) });
  assert.deepEqual(await namesIn(index), names);
  names = ["b", "d"];
  await server.sendToolListChanged();
  await until(() => index.info.tools === 2);
  stuck = true;
  await server.sendToolListChanged();
  await until(() => errors.length);
  assert.match(errors[0], /repeats a cursor/);
  assert.deepEqual(await namesIn(index), ["b", "d"]);
});

test("MCP of 2026: changes come on a subscription", async (t) => {
  const names = ["a"];
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "s", version: "1" });
    for (const name of names)
      server.registerTool(name, { description: "A tool" }, () => ({ content: [] }));
    return server;
  });
  const client = new Client({ name: "c", version: "1" }, { versionNegotiation: { mode: "auto" } });
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  await client.connect(
    new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), { fetch }),
  );
  assert.equal(client.getProtocolEra(), "modern");
  const index = await build([]);
  const live = await followMcp(index, "s", client);
  t.after(() => Promise.all([live.stop(), client.close(), handler.close()]));
  names.push("b");
  handler.notify.toolsChanged();
  await until(() => index.info.tools === 2);
  assert.deepEqual(await namesIn(index), names);
});

test("definitionOf finds the description and the schema that the engine indexes", async () => {
  const schema = { type: "object", properties: { zeppelin: { type: "string" } } };
  const head = { name: "t", description: "Feeds a walrus." };
  for (const dialect of [
    { ...head, inputSchema: schema },
    { ...head, inputSchema: JSON.stringify(schema) },
    { ...head, input_schema: schema },
    { ...head, parameters: schema },
    { ...head, parametersJsonSchema: schema },
    { ...head, parameters_json_schema: schema },
    { type: "function", function: { ...head, parameters: schema } },
    { type: "custom", custom: { ...head, input_schema: schema } },
  ]) {
    const index = await build({ label: "tools", data: [dialect], kind: "tool" }, { model: "none" });
    for (const word of ["walrus", "zeppelin"]) {
      const { hits } = await index.search(word);
      assert.deepEqual(hits.map(definitionOf), [{ ...head, inputSchema: schema }]);
    }
    index.dispose();
  }
});

test("parameters of any shape become an object's schema", () => {
  const propertiesOf = (parameters) =>
    definitionOf({ name: "t", record: { parameters } }).inputSchema.properties;
  const to = { to: { type: "string" } };
  for (const parameters of [
    [{ name: "to", type: "string" }],
    to,
    JSON.stringify({ properties: to }),
  ]) {
    assert.deepEqual(propertiesOf(parameters), to);
  }
  assert.deepEqual(propertiesOf("to, subject"), {});
});

const sent = (inputSchema) =>
  safeDefinitions([{ name: "t", record: { inputSchema } }])[0].inputSchema;

test("a choice or a reference at the top becomes one object", () => {
  const branch = (kind, key) => ({
    properties: { kind: { const: kind }, [key]: {} },
    required: ["kind", key],
  });
  const $defs = { b: { ...branch("b", "y"), allOf: [{ $ref: "#/$defs/b" }] } };
  assert.deepEqual(sent({ oneOf: [branch("a", "x"), { $ref: "#/$defs/b" }], not: {}, $defs }), {
    type: "object",
    properties: { kind: { anyOf: [{ const: "a" }, { const: "b" }] }, x: {}, y: {} },
    required: ["kind"],
    $defs,
  });
  assert.deepEqual(sent({ $ref: "#/$defs/b", $defs }).required, ["kind", "y"]);
});

test("schemas lose the forms that providers refuse", () => {
  for (const [given, want] of [
    [{ type: ["array", "null"] }, { type: ["array", "null"], items: {} }],
    [{ items: [{ type: "number" }] }, { prefixItems: [{ type: "number" }], items: {} }],
    [
      { minimum: 0, exclusiveMinimum: true, exclusiveMaximum: false, required: true },
      { minimum: 0, exclusiveMinimum: 0 },
    ],
    [{ default: { type: "array" } }, { default: { type: "array" } }],
  ]) {
    assert.deepEqual(sent({ properties: { required: given } }).properties, { required: want });
  }
  const empty = { type: "object", properties: {} };
  assert.deepEqual(sent({ ...empty, properties: null, required: null }), empty);
});

test("Anthropic: parameters get names that it takes, and map back", async () => {
  const properties = { "filter[id]": {}, $top: {}, top: {} };
  const inputSchema = { properties, required: ["$top"] };
  const sift = anthropicSearch(await build([{ ...tool("list_pets", "List pets"), inputSchema }]));
  await sift.load({ query: "list pets" });
  const schema = sift.tools[1].input_schema;
  assert.deepEqual(Object.keys(schema.properties), ["filter_id", "top_2", "top"]);
  assert.deepEqual(schema.required, ["top_2"]);
  const input = { filter_id: 1, top_2: 2, top: 3 };
  assert.deepEqual(sift.inputOf({ name: "list_pets", input }), {
    "filter[id]": 1,
    $top: 2,
    top: 3,
  });
});

test("a chat endpoint joins content that comes in parts", async (t) => {
  const text = (text) => ({ type: "text", text });
  const parts = [text("a"), { type: "thinking", thinking: [text("hm")] }, text("b")];
  const { url } = await standIn(t, saying(parts));
  assert.equal((await chatEndpoint({ url })({ messages: [] }, {})).content, "ab");
});

test("toolsift/tools exports what is documented, and gives Gemini's tools as JSON Schema", async () => {
  const tools = await import("toolsift/tools");
  assert.deepEqual(Object.keys(tools), [
    "ToolLoader",
    "definitionOf",
    "exactJson",
    "mcpTools",
    "safeDefinitions",
  ]);
  const parameters = { type: "OBJECT", properties: { city: { type: "STRING" } } };
  const index = await build([{ functionDeclarations: [{ name: "weather", parameters }] }]);
  const [{ inputSchema }] = tools.safeDefinitions(await index.list());
  assert.deepEqual(inputSchema, { type: "object", properties: { city: { type: "string" } } });
});
