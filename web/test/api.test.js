import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build, chatEndpoint, embeddingEndpoint, open, start, ToolsiftError } from "toolsift";
import { z } from "zod";
import { filesIn, serve } from "../scripts/site.ts";
import { FAST_FINGERPRINT } from "../src/engine.ts";
import {
  calling,
  idsOf,
  inRepository,
  sample,
  saying,
  standIn,
  tool,
  trails,
  workplace,
} from "./helpers.js";

const few = [tool("send_email", "Send an email"), tool("book_flight", "Book a plane ticket")];
const many = (n) => Array.from({ length: n }, (_, i) => tool(`tool_${i}`, `does thing ${i * 7}`));

test("a catalog goes in as objects, text or bytes, and comes back as it was", async () => {
  const text = JSON.stringify({ tools: few });
  for (const data of [few, text, Buffer.from(text), new Blob([text]), new Response(text)]) {
    const index = await build(data);
    assert.deepEqual((await index.search("fly to Paris", { k: 1 })).hits[0].record, few[1]);
    assert.equal(index.info.model.fingerprint, FAST_FINGERPRINT);
  }
});

test("an index is updated whole or not at all, and changes take turns", async () => {
  const index = await build({ label: "a", data: few });
  const bad = index.update({
    remove: [{ id: "send_email" }],
    replace: [{ label: "b", data: '[\n{"name":' }],
  });
  const updates = ["x", "y"].map((name) =>
    index.update({ upsert: [{ label: "a", data: [tool(name, name)] }] }),
  );
  await assert.rejects(bad, { name: "ToolsiftError", code: "invalid", source: "b", line: 2 });
  await Promise.all(updates);
  assert.deepEqual(idsOf({ hits: await index.list() }), ["book_flight", "send_email", "x", "y"]);
  await assert.rejects(index.get("z"), { code: "not_found" });
  await assert.rejects(index.search("x", { filtr: {} }), /unknown field "filtr"/);
});

test("a record is named by its id or by a hit, and a field can be given its type", async () => {
  const index = await build([
    { label: "a", data: few },
    { label: "b", data: [few[1]] },
  ]);
  const [, hit] = (await index.search("book_flight")).hits;
  assert.equal((await index.get(hit)).source, hit.source);
  const both = [await index.get("send_email"), await index.get(hit)];
  assert.deepEqual(await index.getMany(["send_email", hit]), both);
  await assert.rejects(index.getMany([hit, "z"]), { code: "not_found" });
  const { metrics } = await index.evaluate([{ query: "email", gold: "send_email" }]);
  assert.equal(metrics[0].recall, 100);
  assert.equal((await index.update({ remove: ["send_email", hit] })).tools, 1);
  const table = await build({ label: "t", data: "id,zip\na,12345", types: { zip: "keyword" } });
  assert.equal((await table.fields()).find(({ name }) => name === "zip").type, "keyword");
});

test("a saved index opens with the model that it needs, and a damaged one is refused", async () => {
  const index = await build(workplace);
  const saved = await index.save();
  assert.deepEqual(await (await open(saved)).search("time off"), await index.search("time off"));
  saved[100] ^= 1;
  await assert.rejects(open(saved), { code: "corrupt" });
});

test("teaching changes the ranking, and can be exported and removed", async () => {
  const index = await build(workplace);
  const before = await index.search("bat signal");
  const examples = ["bat signal, login is down", "send the bat signal", "bat signal now"];
  const stages = new Set();
  const alignment = await index.align(
    examples.map((query) => ({ query, gold: ["POST /incidents"] })),
    { onProgress: ({ stage }) => stages.add(stage) },
  );
  assert.ok(alignment.installed && stages.size > 0 && !idsOf(before).includes("POST /incidents"));
  assert.ok(idsOf(await index.search("bat signal")).includes("POST /incidents"));
  const policy = await index.exportPolicy();
  await index.removePolicy();
  assert.deepEqual(await index.search("bat signal"), before);
  await index.applyPolicy(policy);
  assert.equal(index.info.policy.examples, 3);
});

test("examples are listed and removed, and an align that fails or is cancelled changes nothing", async () => {
  const index = await build(few);
  const untaught = await index.save();
  await index.align([{ query: "Email Paris!", gold: "book_flight" }]);
  const taught = await index.save();
  const stop = new AbortController();
  const cancelled = {
    remove: ["email paris"],
    signal: stop.signal,
    onProgress: () => stop.abort(),
  };
  await assert.rejects(index.align([{ query: "ping", gold: "send_email" }], cancelled));
  await assert.rejects(index.align([{ query: "ping", gold: "gone" }], { fresh: true }), /gone/);
  assert.deepEqual(await index.save(), taught);
  assert.deepEqual(await (await open(taught)).examples({ query: "email paris", ranks: true }), [
    { query: "Email Paris!", gold: ["book_flight"], ranks: { before: [2], after: [1] } },
  ]);
  await index.align([], { remove: ["email paris"] });
  assert.deepEqual([await index.examples(), await index.save()], [[], untaught]);
});

test("ask streams its steps, and the agent trains and lends its tools", async () => {
  const index = await build(trails);
  const asking = index.ask("how many easy trails under 10 km allow dogs?");
  const steps = [];
  for await (const step of asking) steps.push(step);
  assert.equal((await asking).answer, 13);
  assert.deepEqual(steps, (await asking).steps);
  await assert.rejects(async () => {
    for await (const _ of index.ask(" ")) assert.fail("a step of no question");
  }, /empty/);

  const examples = String(sample("trails.examples.jsonl")).split("\n").slice(0, 6).join("\n");
  assert.equal((await index.train(examples, { seed: 1 })).examples, 6);
  assert.ok(index.info.trained && (await index.evaluate(examples)).answers[0].exact > 50);

  const toolbox = await index.toolbox();
  const [hard, longest] = await Promise.all([
    toolbox.call("filter", '{"where":{"field":"difficulty","value":"hard"}}'),
    toolbox.call("aggregate", { op: "max", field: "length_km", set: "s1" }),
  ]);
  assert.equal((await toolbox.documents("s1")).length, hard.count);
  assert.equal(longest.value, 56.8);
  await assert.rejects(toolbox.call("filter", "{oops"), /well-formed/);
});

test("ask gives values and groups, knows the date, and runs an offered reading", async () => {
  const year = new Date().getFullYear() - 1;
  const index = await build(
    `date,customer,amount\n2020-01-05,Ann Lee,10\n2020-02-03,Bob Ray,45\n${year}-06-15,Ann Lee,3`,
  );
  const { values, groups, text } = await index.ask("total amount by customer");
  assert.deepEqual([values, groups], [[45, 13], { "Bob Ray": 45, "Ann Lee": 13 }]);
  assert.equal(text, "Bob Ray\t45\nAnn Lee\t13");
  const lastYear = async (now) => (await index.ask("total amount last year", { now })).answer;
  assert.deepEqual(
    await Promise.all([undefined, "2021-03-01", new Date(2021, 0, 1)].map(lastYear)),
    [3, 55, 55],
  );
  await assert.rejects(lastYear(new Date("never")), { code: "invalid" });
  const example = { query: "total amount last year", values: [55], now: "2021-03-01" };
  assert.equal((await index.evaluate([example])).answers[0].exact, 100);

  const [walks, question] = [
    await build(trails),
    "how many hard trails were closed by avalanches?",
  ];
  const { answer, readings } = await walks.ask(question);
  assert.equal(answer, null);
  assert.equal((await walks.ask(question, { reading: 1 })).reading, readings[0].reading);
});

test("the parser's weights can be given, and those of another release are refused", async () => {
  const asked = async (parser) =>
    (await (await start({ parser })).build(trails)).ask("how many trails are there?");
  assert.equal((await asked(inRepository("web/dist/parser.bin"))).answer, 60);
  await assert.rejects(asked(new Uint8Array([1, 2])), { code: "mismatch" });
});

test("work is cancelled by its signal, even while a callback hangs", async () => {
  const stop = new AbortController();
  const building = build(many(5000), { signal: stop.signal, onProgress: () => stop.abort() });
  await assert.rejects(building, { name: "AbortError" });
  const index = await build(trails);
  const hanging = index.ask("how many?", {
    llm: () => new Promise(() => {}),
    signal: AbortSignal.timeout(20),
  });
  const alive = setInterval(() => {}, 1000);
  await assert.rejects(hanging, { name: "TimeoutError" }).finally(() => clearInterval(alive));
  assert.equal((await index.ask("how many trails are there?")).answer, 60);
});

test("a signal stops a build inside the reading of a table, and the engine goes on", async () => {
  const engine = await start();
  const rows = Array.from({ length: 20_000 }, (_, i) => `item ${i},${i % 89}\n`);
  const [stop, stages] = [new AbortController(), []];
  const onProgress = ({ stage }) => stages.push(stage) === 3 && stop.abort();
  const building = engine.build(`item,price\n${rows.join("")}`, {
    signal: stop.signal,
    onProgress,
  });
  await assert.rejects(building, { name: "AbortError" });
  assert.deepEqual(stages, ["reading", "reading", "reading"]);
  assert.equal((await (await engine.build(few)).search("email")).hits[0].id, "send_email");
});

test("what is disposed of says so", async () => {
  const engine = await start();
  const [one, other] = [await engine.build(few), await engine.build(few)];
  one.dispose();
  await assert.rejects(one.search("email"), { code: "disposed" });
  assert.equal((await other.search("email")).hits[0].id, "send_email");
  engine.dispose();
  await assert.rejects(
    other.search("email"),
    (error) => error instanceof ToolsiftError && error.code === "disposed",
  );
});

test("the module loads from a URL, bytes or a compiled module, or fails clearly", async (t) => {
  const bytes = readFileSync(inRepository("wasm/toolsift.wasm"));
  const site = await serve(filesIn(inRepository("web/playground/site")));
  const stalled = await serve((_, response) => response.write("\0asm"));
  t.after(() => [site, stalled].map(({ close }) => close()));
  for (const wasm of [`${site.url}toolsift.wasm`, bytes, await WebAssembly.compile(bytes)]) {
    assert.equal((await (await start({ wasm })).build(few, { model: "none" })).info.tools, 2);
  }
  for (const [wasm, message] of [
    [`${site.url}missing.wasm`, /answered 404/],
    [site.url, /a web page/],
    [stalled.url, /nothing came for 200 ms/],
    [bytes.subarray(0, 999), /can't be compiled/],
    [new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]), /can't be started/],
  ]) {
    await assert.rejects(start({ wasm, timeout: 200 }), { code: "load", message });
  }
});

test("an embedder is asked only for what is new", async (t) => {
  const asked = [];
  const model = async (texts, { kind }) => {
    asked.push([kind, ...texts]);
    return texts.map((text) => Float32Array.of(/plane|soar/.test(text) ? 1 : 0, 0.2));
  };
  const index = await build({ label: "a", data: few }, { model });
  await index.update({ replace: [{ label: "a", data: [...few, tool("pay", "Pay a bill")] }] });
  const reopened = await open(await index.save(), { model });
  assert.equal((await reopened.search("soar")).hits[0].id, "book_flight");
  assert.deepEqual(asked.slice(1), [
    ["record", "pay: Pay a bill"],
    ["query", "soar"],
  ]);
  await assert.rejects(build(few, { model: async () => [[1]] }), /1 vectors for 2 texts/);

  const data = [
    { index: 1, embedding: [0, 1] },
    { index: 0, embedding: [1, 0] },
  ];
  const { url, requests } = await standIn(t, { data });
  const hosted = await build(few, { model: embeddingEndpoint({ url, model: "e" }) });
  assert.equal(
    (await hosted.search("x", { vector: [1, 0], mode: "vector" })).hits[0].id,
    "book_flight",
  );
  assert.deepEqual([requests[0].path, requests[0].model], ["/v1/embeddings", "e"]);
});

test("the chat client retries, adapts and drives the agent", async (t) => {
  const { url, requests } = await standIn(
    t,
    (response) => response.writeHead(429, { "retry-after": "0" }).end("{}"),
    (response) =>
      response.writeHead(400).end('{"error":{"message":"max_tokens is not supported"}}'),
    calling("aggregate", { op: "count" }),
    saying('{"answer":84,"citations":["all"]}'),
    (response) => response.writeHead(401).end('{"error":{"message":"bad key sk-secret"}}'),
  );
  const llm = chatEndpoint({ url, key: "sk-secret" });
  const index = await build(trails);
  assert.equal((await index.ask("how big is it?", { llm })).answer, 84);
  assert.deepEqual(
    requests.map((request) => "max_tokens" in request),
    [true, true, false, false],
  );
  assert.equal(requests[3].messages.at(-1).tool_call_id, "c1");
  assert.equal(requests[3].headers.authorization, "Bearer sk-secret");
  assert.equal(
    (await index.search("lake", { llm })).rewrite.fallback,
    "the endpoint answered 401: bad key (the key); check the API key",
  );
  assert.equal((await index.search("lake", { llm: async () => "ocean" })).rewrite.text, "ocean");
});

test("linear memory is flat over 100,000 searches and 1,000 replacements", async () => {
  const engine = await start();
  const index = await engine.build(workplace);
  const churn = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      await index.update({ replace: [{ label: "live", data: many(20 + (round % 7)) }] });
      for (let i = 0; i < 100; i++) await index.search(`send a message about thing ${round} ${i}`);
    }
  };
  await churn(50);
  const warm = engine.memoryBytes;
  await churn(1000);
  // A leak of 50 bytes a search would outgrow this slack, which is one step of Go's heap.
  assert.ok(engine.memoryBytes <= warm + 4.5 * 2 ** 20, `from ${warm} to ${engine.memoryBytes}`);
});

test("lists of files are sources, and slips are named", async () => {
  const files = ["a.json", "b.json"].map((name) => new File([JSON.stringify(few)], name));
  assert.deepEqual(
    (await build(files)).info.sources.map(({ label }) => label),
    ["a.json", "b.json"],
  );
  assert.equal((await build([{ id: 1, label: "x", data: "y" }])).info.documents, 1);
  const index = await build([{ name: "weather", inputSchema: z.object({ city: z.string() }) }]);
  assert.equal((await index.get("weather")).record.inputSchema.properties.city.type, "string");
  for (const [slip, message] of [
    [() => build([{ name: "a", data: few }]), /found "name"/],
    [() => build("./tools.json"), /URL object/],
    [() => build(["a.json", "b.json"]), /URL object/],
    [() => build({ label: "a", data: "https://example.com/tools" }), /URL object/],
    [() => index.align("examples.jsonl"), /URL object/],
    [() => build([few, few]), /labelled sources/],
    [
      () => build([{ tools: few }, { tools: few }]),
      /"send_email" occurs twice.*; .* labelled sources/,
    ],
    [() => build("tools:\n  - name: [a"), /malformed YAML/],
    [() => index.search("x", { k: "3" }), /expected a whole number in "k"/],
    [() => index.update({ remove: [{ id: "weather", sorce: "a" }] }), /unknown field "sorce"/],
    [() => build(few, { worker: true }), /no option "worker"/],
    [() => index.search("x", 1), /must be an object/],
    [() => index.update({ upsert: few }), /label, data/],
  ]) {
    await assert.rejects(slip, { code: "invalid", message });
  }
  const { rewrite } = await index.search("x", { llm: async () => ({ choices: [] }) });
  assert.match(rewrite.fallback, /must return a string/);
});

test("nothing waits for ever on a stalled body, a queue or a disposed index", async (t) => {
  const stalled = await serve((_, response) => response.write("["));
  t.after(stalled.close);
  const engine = await start({ timeout: 100 });
  await assert.rejects(engine.build(await fetch(stalled.url), { model: "none" }), /nothing came/);

  const never = () => new Promise(() => {});
  const model = (texts) => (texts[0].startsWith("slow") ? never() : texts.map(() => [1]));
  const index = await engine.build(few, { model });
  void index.update({ upsert: [{ label: "default", data: [tool("slow", "x")] }] });
  await assert.rejects(index.update({}, { signal: AbortSignal.timeout(10) }), {
    name: "TimeoutError",
  });

  const corpus = await engine.build(trails, { model: "none" });
  const llm = () => {
    setTimeout(() => corpus.dispose());
    return never();
  };
  await assert.rejects(corpus.ask("how many?", { llm }), { code: "disposed" });
});
