import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { build, open, start } from "toolsift";
import { filesIn, serve } from "../scripts/site.ts";
import { holdingModel, idsOf, inRepository, sample, tool, trails, workplace } from "./helpers.js";

const QUERY = "pass this message on to my boss";
const EXAMPLES = [{ query: "yeet it onwards", gold: ["forward_email"] }];
const sources = [{ label: "mail.json", data: sample("workplace/mail.json") }, trails[0]];
const usual = await build(sources);
await usual.align(EXAMPLES);
const saved = await usual.save();

/** A new engine, and the options for a model that its server holds back. */
async function waiting(t) {
  const server = holdingModel(filesIn(inRepository("web/dist")));
  const [served, engine] = await Promise.all([serve(server.serving), start()]);
  t.after(() => [engine.dispose(), served.close()]);
  return {
    server,
    engine,
    options: { model: `${served.url}fast.siftmodel.bin`, keywordsFirst: true },
  };
}

const ways = {
  built: (engine, options) => engine.build(sources, options),
  opened: (engine, options) => engine.open(saved, options),
};

for (const [way, make] of Object.entries(ways)) {
  test(`an index that is ${way} answers by keywords, and then as it would have without the option`, async (t) => {
    const { server, engine, options } = await waiting(t);
    const [index, twin] = [await make(engine, options), await make({ build, open })];
    const early = await index.search("forward an email");
    assert.equal(idsOf(early)[0], "forward_email");
    assert.deepEqual([early.mode, early.provisional], ["keyword", "the model hasn't arrived yet"]);
    assert.equal((await index.search(QUERY, { mode: "keyword" })).provisional, undefined);
    assert.deepEqual(await index.get("forward_email"), await twin.get("forward_email"));

    const use = (index) =>
      Promise.all([
        index.search(QUERY, { mode: "hybrid", explain: true }),
        index.ask("how many trails are there").then(({ answer }) => answer),
        index.save(),
      ]);
    const [used, stages] = [use(index), new Set()];
    const ready = index.ready({ onProgress: ({ stage }) => stages.add(stage) });
    await server.send();
    await ready;
    assert.ok(stages.has("downloading"));
    assert.deepEqual(await used, await use(twin));
    assert.deepEqual(await index.search(QUERY), await twin.search(QUERY));
    assert.deepEqual(index.info, twin.info);
    assert.equal((await (await make(engine, options)).search(QUERY)).mode, "hybrid");
  });

  test(`changes to an index that is ${way} wait for the model, in order`, async (t) => {
    const { server, engine, options } = await waiting(t);
    const change = async (index) => {
      const upsert = [{ label: "mail.json", data: [tool("snooze", "Hide an email until later")] }];
      await Promise.all([
        index.update({ upsert }),
        index.align([{ query: "zzz", gold: ["snooze"] }]),
      ]);
      return index.save();
    };
    const index = await make(engine, options);
    const changed = change(index);
    assert.equal((await index.search("forward an email")).mode, "keyword");
    await server.send();
    assert.deepEqual(await changed, await change(await make({ build, open })));
  });

  test(`an index that is ${way} says why its model failed, and tries again`, async (t) => {
    const { server, engine, options } = await waiting(t);
    const index = await make(engine, options);
    const failure = { code: "load", message: /503/ };
    const removal = () => index.update({ remove: ["forward_email"] });
    const refused = [index.save(), removal()].map((call) => assert.rejects(call, failure));
    await index.list();
    await server.refuse();
    await Promise.all(refused);
    const result = await index.search("forward an email");
    assert.equal(idsOf(result)[0], "forward_email");
    assert.match(result.provisional, /fast.siftmodel.bin can't be loaded: the server answered 503/);
    await Promise.all([index.ready(), server.send()]);
    assert.equal((await index.search(QUERY)).mode, "hybrid");
  });

  test(`an abort ends one wait for an index that is ${way}, and disposing ends all`, async (t) => {
    const { server, engine, options } = await waiting(t);
    const [index, other] = [await make(engine, options), await make(engine, options)];
    const stop = new AbortController();
    const work = { signal: stop.signal };
    const calls = [
      index.ready(work),
      index.save(work),
      index.align(EXAMPLES, work),
      index.ask("why", work),
    ];
    const { response } = await server.next();
    stop.abort();
    await Promise.all(calls.map((call) => assert.rejects(call, { name: "AbortError" })));
    assert.ok((await index.search(QUERY)).provisional);

    const [saving, ready] = [index.save(), other.ready()];
    index.dispose();
    await assert.rejects(saving, { code: "disposed" });
    await assert.rejects(index.ready(), { code: "disposed" });
    assert.ok((await other.search(QUERY)).provisional);
    engine.dispose();
    await Promise.all([assert.rejects(ready, { code: "disposed" }), once(response, "close")]);
  });
}

test("YAML, and bytes that the caller then reuses, give the usual index", async (t) => {
  const { server, engine, options } = await waiting(t);
  const yaml = "- name: ring\n  description: Make a phone call\n  inputSchema: {type: object}\n";
  const given = () => [
    { label: "mail.json", data: sample("workplace/mail.json") },
    { label: "phone.yaml", data: Buffer.from(yaml) },
  ];
  const [own, file] = [given(), saved.slice()];
  const [built, opened] = [await engine.build(own, options), await engine.open(file, options)];
  for (const bytes of [file, ...own.map(({ data }) => data)]) bytes.fill(0);
  await server.send();
  assert.deepEqual(await built.save(), await (await build(given())).save());
  assert.deepEqual(await opened.save(), saved);
});

test("where no model is to come, the option changes nothing", async (t) => {
  const { engine, options } = await waiting(t);
  const bare = await engine.build(workplace, { ...options, model: "none" });
  const file = await bare.save();
  for (const index of [bare, await engine.open(file, { keywordsFirst: true })])
    assert.equal((await index.search(QUERY)).provisional, undefined);
  const fast = { model: "fast", keywordsFirst: true };
  await assert.rejects(engine.open(file, fast), { code: "mismatch" });
  await assert.rejects(engine.build("{", options), { code: "invalid" });
});
