import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import {
  ANY,
  clientOf,
  exercised,
  idsOf,
  ok,
  refused,
  sample,
  spec,
  standIn,
  tool,
  trails,
  until,
  workplace,
} from "./client.js";
import { built, native, pairs, TOKEN, wazero, workerd } from "./hosts.js";

test("the OpenAPI document is valid", async () => {
  assert.deepEqual(await new Validator().validate(structuredClone(spec)), { valid: true });
});

for (const start of [native, wazero, workerd]) {
  describe(start.name, () => {
    let host, api, llm, workplaceFile;
    before(async () => {
      // Building blocks this process, which would then miss the end of an idle connection, and use it.
      workplaceFile = built("catalogs/workplace");
      llm = await standIn();
      const config = {
        llm: { url: llm.url, model: "m", key: "${KEY}" },
        limits: { k: 50, uploadBytes: 4e6 },
      };
      host = await start({ config, env: { KEY: "llm-key" } });
      api = clientOf(host.url);
      await ok(api.put("work", workplace()));
      await ok(api.put("trails", trails()));
    });
    after(() => Promise.all([host.stop(), llm.close()]));

    test("an upload is the file that the command builds, and comes back as it", async () => {
      const { body, headers } = await api.get("work/file");
      assert.ok(body.equals(workplaceFile));
      const same = await api.get("work/file", undefined, { "if-none-match": headers.get("etag") });
      assert.equal(same.status, 304);
      for (const name of ["etag", "cache-control", "vary"])
        assert.equal(same.headers.get(name), headers.get(name));
      assert.equal((await api.put("copy", workplaceFile)).status, 201);
      const query = { query: "refund an invoice", explain: true };
      assert.deepEqual(
        await ok(api.post("copy/search", query)),
        await ok(api.post("work/search", query)),
      );
      const names = async () => (await ok(api.get("/v1/indexes"))).indexes.map(({ name }) => name);
      assert.deepEqual(await names(), ["copy", "trails", "work"]);
      await ok(api.delete("copy"));
      assert.deepEqual(await names(), ["trails", "work"]);
      await refused(api.post("copy/search", query), 404, /no index "copy"/);
      await refused(api.delete("copy"), 404);
      assert.equal((await api.put("copy", [tool("again")])).status, 201);
    });

    test("a large file goes up and down whole, with a stated length or without", async () => {
      const tools = Array.from({ length: 3000 }, (_, i) =>
        tool(`tool_${i}`, `Does thing ${i * 7919}. `.repeat(8)),
      );
      await ok(api.put("large", new Blob([JSON.stringify(tools)]).stream()));
      const file = await ok(api.get("large/file"));
      assert.ok(file.length > 1.2e6);
      await ok(api.put("large", file, ANY));
      assert.ok(file.equals(await ok(api.get("large/file"))));
    });

    test("replacing needs the version, and a refused write changes nothing", async () => {
      const first = (await api.put("v", [tool("one")])).headers.get("etag");
      await refused(api.put("v", [tool("two")]), 428, /If-Match/);
      await ok(api.put("v/sources/extra.yaml", "- name: two\n  description: Two\n"));
      await refused(api.put("v/sources/extra.yaml", [tool("three")]), 428);
      await refused(api.put("v", [tool("three")], { "if-match": first }), 412);
      await refused(api.delete("v", undefined, { "if-match": first }), 412);
      await refused(api.post("v/search", { query: "one" }, { "if-match": first }), 412);
      const { body } = await refused(api.put("v/sources/bad.json", '{"tools":[\n{"name"'), 400);
      assert.deepEqual([body.error.source, body.error.line], ["bad.json", 2]);
      const damaged = Buffer.from(await ok(api.get("v/file")));
      damaged[300] ^= 1;
      assert.equal((await refused(api.put("v", damaged, ANY), 400)).body.error.code, "corrupt");
      const { version, info } = await ok(api.get("v"));
      assert.equal(info.tools, 2);
      await ok(api.put("v/sources/extra.yaml", [tool("three")], { "if-match": `W/"${version}"` }));
      await ok(api.delete("v/sources/v"));
      assert.deepEqual(
        (await ok(api.get("v/records"))).records.map(({ id }) => id),
        ["three"],
      );
      assert.deepEqual((await ok(api.get("v/record?id=three"))).record, tool("three"));
    });

    test("what it is taught lasts through a change of source", async () => {
      await ok(api.put("taught", workplace()));
      const query = { query: "purple walrus, please", explain: true };
      assert.notEqual(
        idsOf(await ok(api.post("taught/search", query)))[0],
        "chat_snooze_notifications",
      );
      await refused(api.post("taught/align", [{ query: "x", gold: ["nope"] }]), 400, /nope/);
      const examples = ["purple walrus until noon", "I need a purple walrus today"].map(
        (query) => ({ query, gold: ["chat_snooze_notifications"] }),
      );
      assert.equal((await ok(api.post("taught/align?seed=2", examples))).alignment.installed, true);
      const again = { examples: examples.slice(1), seed: 2, fresh: true, force: true };
      assert.equal((await ok(api.post("taught/align", again))).info.policy.examples, 1);
      const removal = { examples: [], remove: [examples[1].query] };
      assert.equal((await ok(api.post("taught/align", removal))).info.policy, null);
      await refused(api.post("taught/align", { examples, seed: "2" }), 400, /a whole number/);
      await ok(api.post("taught/align", { examples, seed: 2, fresh: true }));
      await ok(api.put("taught/sources/more", [tool("other")]));
      assert.equal(
        idsOf(await ok(api.post("taught/search", query)))[0],
        "chat_snooze_notifications",
      );
    });

    test("a question is asked today, unless it gives the date", async () => {
      const year = new Date().getUTCFullYear() - 1;
      await ok(api.put("dated?label=d.csv", `date,amount\n2020-01-05,10\n${year}-06-15,3`));
      const ask = (now) => api.post("dated/ask", { question: "total amount last year", now });
      assert.deepEqual((await ok(ask())).values, [3]);
      assert.deepEqual((await ok(ask("2021-03-01"))).values, [10]);
      await refused(ask("soon"), 400, /must be a date/);
      await api.delete("dated");
    });

    test("sets pass between the agent's tools, until the index changes", async () => {
      await ok(api.put("walks?label=trails.csv&field=opened=date", sample("trails.csv")));
      const call = (name, input) => ok(api.post(`walks/tools/${name}`, input));
      const easy = await call("filter", {
        where: { field: "difficulty", op: "eq", value: "easy" },
      });
      const short = await call("filter", { where: { field: "length_km", op: "lt", value: 10 } });
      const both = await call("aggregate", { op: "intersection", set: easy.set, other: short.set });
      const { answer } = await ok(
        api.post("walks/ask", { question: "how many easy trails are under 10 km?" }),
      );
      assert.ok(answer > 0 && answer < easy.count);
      assert.equal((await call("aggregate", { op: "count", set: both.set })).count, answer);
      assert.equal(
        (await call("aggregate", { op: "list", set: both.set, offset: 2 })).set,
        both.set,
      );
      assert.ok(easy.set.length < 60, easy.set);
      await refused(
        api.post("walks/tools/aggregate", { op: "count", set: easy.set.slice(0, -2) }),
        404,
        /miscopied/,
      );
      await refused(api.post("walks/tools/aggregate", { op: "sum" }), 400, /field/);
      await refused(api.post("walks/tools/nope", {}), 404, /semantic_search/);
      await ok(api.put("walks/sources/places.jsonl", sample("places.jsonl")));
      await refused(
        api.post("walks/tools/aggregate", { op: "count", set: easy.set }),
        404,
        /changed/,
      );
      assert.equal(
        (await ok(api.get("walks/fields"))).fields.find(({ name }) => name === "opened").type,
        "date",
      );
      assert.equal((await ok(api.get("/v1/tools"))).tools.length, 4);
    });

    test("the LLM is the config's, and judges a set once", async () => {
      llm.replies.push({ content: "snooze notifications" }, { content: "Surely [1]" });
      assert.equal(
        idsOf(await ok(api.post("work/search", { query: "go dark", llm: true })))[0],
        "chat_snooze_notifications",
      );
      assert.equal(llm.requests[0].headers.authorization, "Bearer llm-key");
      const input = { where: { field: "length_km", op: "gt", value: 50 }, condition: "has lakes" };
      const { set, documents } = await ok(api.post("trails/tools/filter", input));
      assert.deepEqual(
        (await ok(api.post("trails/tools/aggregate", { op: "list", set }))).documents.map(
          ({ id }) => id,
        ),
        [documents[0].id],
      );
      assert.equal(llm.requests.length, 2);
      await refused(api.post("trails/tools/filter", input), 502, /down/);
      await refused(api.post("work/search", { query: "x", llm: { url: llm.url } }), 400);
    });

    test("bad requests are told why", async () => {
      await refused(api.post("work/search", { query: "x", k: 51 }), 400, /limit of 50/);
      await refused(
        api.post("trails/tools/keyword_search", { query: "x", k: 51 }),
        400,
        /limit of 50/,
      );
      await refused(api.post("trails/ask", { question: "x", maxSteps: 31 }), 400, /limit of 30/);
      const asked = { question: "how many trails are there?", keys: true };
      const { cited, keys } = await ok(api.post("trails/ask", asked));
      assert.deepEqual([cited, keys.length], [60, 50]);
      await refused(api.post("work/search", { query: "x", filters: {} }), 400, /filters/);
      await refused(api.post("work/search?k=2", { query: "x" }), 400, /"k"/);
      await refused(api.post("work/search", "[1]"), 400, /object/);
      await refused(api.post("work/search", ""), 400, /empty/);
      await refused(
        api.post("work/search", new Blob([" ".repeat(2 ** 20 + 1)]).stream()),
        413,
        /limit/,
      );
      await refused(api.get("work/search"), 405, /POST/);
      assert.equal((await refused(api.post("work/file"), 405)).headers.get("allow"), "GET, HEAD");
      await refused(api.put("Not.A.Name", [tool("a")]), 400, /name/);
      await refused(api.put("..%2Fup", [tool("a")]), 400, /name/);
      await refused(api.put("m?model=e5", [tool("a")]), 400, /model/);
      await refused(api.get("/v2/../v1/nope"), 404, /openapi/);
    });

    test("a request is timed and logged, without its text", async () => {
      const { headers } = await api.post("work/search", { query: "zebra crossing" });
      assert.match(headers.get("server-timing"), /^load;dur=[\d.]+, total;dur=[\d.]+$/);
      await refused(api.post("work/align", [{ query: "zebra" }]), 400, /zebra/);
      await until(() =>
        host.logs.some(({ route, index }) => route?.endsWith("align") && index === "work"),
      );
      assert.doesNotMatch(
        JSON.stringify(host.logs),
        new RegExp(`zebra|unstructured|llm-key|${TOKEN}`),
      );
      const entry = host.logs.findLast(({ route }) => route === "/v1/indexes/{index}/search");
      assert.deepEqual([entry.index, entry.status, entry.token], ["work", 200, "TOOLSIFT_TOKEN"]);
    });

    test("it serves its own description, and has each operation of it", async () => {
      assert.deepEqual(await ok(api.get("/v1/openapi.json")), spec);
      assert.ok((await ok(api.get("/v1/health"))).memory.used > 0);
      const described = Object.values(spec.paths).flatMap((path) =>
        Object.values(path).flatMap((o) => o.operationId ?? []),
      );
      assert.deepEqual(
        described.filter((id) => !exercised.has(id)),
        ["mcp", "mcpWithIndex"],
      );
      exercised.clear();
    });
  });
}

for (const [name, start] of Object.entries(pairs)) {
  test(`${name}: of racing writes through two servers, none is lost in silence`, async (t) => {
    const { urls, stop } = await start();
    t.after(stop);
    const apis = urls.map((url) => clientOf(url));
    const race = (write) => Promise.all(Array.from({ length: 8 }, (_, i) => write(apis[i % 2], i)));
    const winnerOf = async (replies, lost) => {
      assert.deepEqual(
        replies.filter(({ status }) => status >= 300).map(({ status }) => status),
        Array(7).fill(lost),
      );
      const won = replies.findIndex(({ status }) => status < 300);
      const match = { "if-match": replies[won].headers.get("etag") };
      return [won, match, await ok(apis[1 - (won % 2)].get("r/records", undefined, match))];
    };
    let [won, match, { records }] = await winnerOf(
      await race((api, i) => api.put("r", [tool(`a${i}`)])),
      428,
    );
    assert.equal(records[0].id, `a${won}`);
    [won, match, { records }] = await winnerOf(
      await race((api, i) => api.put("r", [tool(`b${i}`)], match)),
      412,
    );
    assert.equal(records[0].id, `b${won}`);
    await race((api, i) => ok(api.put(`r/sources/s${i}`, [tool(`c${i}`)])));
    for (const api of apis) await until(async () => (await ok(api.get("r"))).info.tools === 9);
  });
}
