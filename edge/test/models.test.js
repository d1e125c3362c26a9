// The precise model, indexes of an earlier fast model, and searches with earlier turns.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { ANY, clientOf, idsOf, ok, refused, tool } from "./client.js";
import { built, inRepository, native, scratch, TOKEN, wazero, workerd, written } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const old = (name) => readFileSync(inRepository(`core/testdata/v1/${name}`));
const precise = readFileSync(inRepository("core/precisemodel/precise.siftmodel"));
const tools = [
  tool("delete_file", "Delete a file"),
  tool("delete_event", "Delete a calendar event"),
];
const catalog = written("tools.json", JSON.stringify(tools));
const best = async (api, name, request) => idsOf(await ok(api.post(`${name}/search`, request)))[0];

/** Starts a host whose store has these files, as an earlier release left them. */
async function started(t, start, options = {}, files = {}) {
  const data = dirname(scratch("data"));
  const host = await start({ ...options, data });
  t.after(() => host.stop());
  const bucket = await host.runtime?.getR2Bucket("INDEXES");
  for (const [name, file] of Object.entries(files)) {
    if (bucket) await bucket.put(name, new Uint8Array(file));
    else writeFileSync(join(data, name), file);
  }
  return { host, api: clientOf(host.url) };
}

for (const start of [native, wazero, workerd]) {
  describe(start.name, () => {
    test("an index of an earlier fast model is whole: bundled, stored and uploaded", async (t) => {
      const files = { "stored.sift": old("tools.sift"), "corpus.sift": old("corpus.sift") };
      const { api } = await started(t, start, { index: old("tools.sift") }, files);
      const { model } = (await ok(api.put("fresh", tools))).info;
      await ok(api.put("uploaded", old("tools.sift")));
      for (const name of ["default", "stored", "uploaded"]) {
        const { info } = await ok(api.get(name));
        assert.deepEqual([info.model, info.policy.examples], [model, 4], name);
        assert.equal(await best(api, name, { query: "do the blue form" }), "send_receipt");
      }
      const question = "How many steel bridges are there?";
      assert.equal((await ok(api.post("corpus/ask", { question }))).answer, 3);
      assert.ok((await ok(api.get("corpus"))).info.trained);

      // A read changes no file, and a write stores the new vectors.
      assert.deepEqual(await ok(api.get("stored/file")), old("tools.sift"));
      const changed = await ok(api.put("stored/sources/more", tools, ANY));
      assert.equal(changed.info.policy.examples, 4);
      for (const name of ["stored", "uploaded"])
        assert.ok((await ok(api.get(`${name}/file`))).includes(model.fingerprint), name);
      assert.ok((await ok(api.put("corpus", old("corpus.csv"), ANY))).info.trained);
    });

    test("embedding again is refused, with what to do, if it can't fit", async (t) => {
      const config = { limits: { memoryBytes: 100_000 } };
      const { api } = await started(t, start, { config }, { "corpus.sift": old("corpus.sift") });
      const advice = /embedding the index again.*toolsift build/;
      await refused(api.get("corpus"), 413, advice);
      await refused(api.put("other", old("corpus.sift")), 413, advice);
      const rebuilt = built(written("corpus.sift", await ok(api.get("corpus/file"))));
      assert.ok((await ok(api.put("corpus?fresh", rebuilt, ANY))).info.trained);
    });

    test("precise, by name and for an index that it built", async (t) => {
      const options = { config: { embeddingModel: "precise" }, model: precise };
      const { api } = await started(t, start, options);
      await ok(api.put("file", built(catalog, "--model", "precise")));
      await ok(api.put("plain", tools));
      await ok(api.put("named?model=precise", tools));
      for (const name of ["file", "plain", "named"]) {
        assert.equal((await ok(api.get(name))).info.model.name, "precise");
        assert.equal(await best(api, name, { query: "cancel the meeting" }), "delete_event");
      }
      assert.equal((await ok(api.put("quick?model=fast", tools))).info.model.name, "fast");
    });

    test("earlier turns and the degree of match, over REST and MCP", async (t) => {
      const { host, api } = await started(t, start, { index: built(catalog) });
      const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
      for (const [context, id] of [
        ["open the budget file", "delete_file"],
        [["hello", "find the calendar event"], "delete_event"],
      ]) {
        const request = { query: "now delete it", context };
        assert.equal(await best(api, "default", request), id);
        assert.equal(idsOf(await mcp.call("search_tools", request))[0], id);
      }
      await mcp.fails("search_tools", { query: "a", context: "x".repeat(33_000) }, /the limit/);
      await mcp.fails("search_tools", { query: "a", context: 1 }, /a list of strings/);
      const says = { strong: /^undefined$/, weak: /weak matches/, none: /don't search/ };
      for (const query of ["delete_file", "rename a file", "the boiling point of mercury"]) {
        const { hits, match, advice } = await mcp.call("search_tools", { query });
        const rest = await ok(api.post("default/search", { query }));
        assert.deepEqual([idsOf({ hits }), match], [idsOf(rest), rest.match]);
        assert.match(String(advice), says[match]);
      }
    });
  });
}

test("serve has precise without being asked, and mounts it beside fast", async (t) => {
  const { host, api } = await started(t, native);
  await ok(api.put("file", built(catalog, "--model", "precise")));
  const mounted = await fetch(`${host.url}/precise.siftmodel.bin`);
  assert.ok(precise.equals(Buffer.from(await mounted.arrayBuffer())));
});

test("a Worker without precise says how to deploy with it", async (t) => {
  const { api } = await started(t, workerd);
  await refused(api.put("named?model=precise", tools), 400, /WORKER_MODEL/);
  const { body } = await api.put("file", built(catalog, "--model", "precise"));
  assert.match(body.error.message, /WORKER_MODEL/);
});

test("a Worker with precise stays within an isolate's memory while it fills its budget", async (t) => {
  const { api } = await started(t, workerd, { model: precise });
  const documents = Array.from({ length: 400 }, (_, i) => ({ id: i, text: `w${i} `.repeat(1500) }));
  const large = built(written("large.json", JSON.stringify(documents)), "--model", "none");
  for (let i = 0; i < 10; i++) {
    await ok(api.put(`large${i}`, large));
    await ok(api.put(`tools${i}`, tools));
  }
  const { memory } = await ok(api.get("/v1/health"));
  t.diagnostic(JSON.stringify(memory));
  assert.ok(10 * large.length > memory.budget);
  assert.ok(memory.total + precise.length < 110e6);
});
