// STRESS=1 runs these at their full size, as `make stress` does.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ANY, clientOf, idsOf, ok, standIn, tool, trails, workplace } from "./client.js";
import { native, scratch, TOKEN, workerd } from "./hosts.js";
import { optimisedWorkerd } from "./optimised.js";

const [REQUESTS, KILLS] = process.env.STRESS ? [10_000, 100] : [2_000, 20];
const AT_ONCE = 32;

const generation = (n, size = 40) =>
  Array.from({ length: size }, (_, i) => tool(`tool_${i}`, `generation ${n}`));

/** Sends a request, or the first part of one, and hangs up. */
async function leave(url, line, body, sent) {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  const head = `Host: localhost\r\nAuthorization: Bearer ${TOKEN}\r\nIf-Match: *\r\nContent-Length: ${body.length}`;
  await new Promise((resolve) =>
    socket.write(`${line} HTTP/1.1\r\n${head}\r\n\r\n${body.slice(0, sent)}`, resolve),
  );
  await sleep(Math.random() * 5);
  socket.destroy();
}

for (const start of [native, workerd]) {
  test(`${start.name}: mixed requests get no 5xx and no other's reply, in flat memory`, async (t) => {
    const llm = await standIn(t);
    const host = await start({ config: { llm: { url: llm.url } } });
    t.after(() => host.stop());
    const api = clientOf(host.url);
    await ok(api.put("work", workplace()));
    await ok(api.put("trails", trails()));
    await ok(api.put("moving", generation(0)));
    const ids = (await ok(api.get("work/records?limit=150"))).records.map(({ id }) => id);
    const search = async (n) =>
      assert.equal(
        idsOf(await ok(api.post("work/search", { query: ids[n % 150] })))[0],
        ids[n % 150],
      );
    const upload = (n) => JSON.stringify(generation(n));
    const kinds = [
      ...Array(8).fill(search),
      async (n) => {
        const { hits } = await ok(api.post("moving/search", { query: `generation ${n}`, k: 40 }));
        assert.deepEqual(
          [hits.length, new Set(hits.map(({ record }) => record.description)).size],
          [40, 1],
        );
      },
      async (id) => {
        const params = { name: "describe_tool", arguments: { id: ids[id % 150] } };
        const reply = await ok(
          api.post(
            "/mcp/work",
            { jsonrpc: "2.0", id, method: "tools/call", params },
            { "content-type": "application/json", accept: "application/json, text/event-stream" },
          ),
        );
        assert.deepEqual([reply.id, reply.result.structuredContent.id], [id, ids[id % 150]]);
      },
      async (n) => {
        const question = `how many trails have an ascent over ${n}?`;
        const { reading, readings } = await ok(api.post("trails/ask", { question }));
        // A number far from the column's values may be declined, and is then in the readings on offer.
        assert.match(JSON.stringify([reading, readings]), new RegExp(`> ${n}"`));
      },
      async (n) =>
        assert.equal(
          (await ok(api.post("work/search", { query: `mail ${n}`, llm: true }))).rewrite.text,
          `mail ${n}`,
        ),
      async (n) =>
        assert.match(
          (await api.get(`work/record?id=absent-${n}`)).body.error.message,
          new RegExp(`absent-${n}"`),
        ),
      async (n) => assert.equal((await ok(api.put("moving", upload(n), ANY))).name, "moving"),
      (n) => leave(host.url, "PUT /v1/indexes/moving", upload(n), n % 3 ? 100 : undefined),
      (n) =>
        leave(
          host.url,
          ["GET /v1/indexes/work/file", "POST /v1/indexes/work/search"][n % 3 ? 1 : 0],
          n % 3 ? '{"query":"mail","llm":true}' : "",
        ),
    ];
    let next = 0;
    async function memoryAfter(count) {
      const worker = async () => {
        while (next < count) await kinds[next % kinds.length](next++);
      };
      await Promise.all(Array.from({ length: AT_ONCE }, worker));
      return (await ok(api.get("/v1/health"))).memory;
    }
    const [early, late] = [await memoryAfter(REQUESTS / 4), await memoryAfter(REQUESTS)];
    t.diagnostic(`memory after a quarter, and after all: ${early.total}, ${late.total}`);
    assert.ok(
      late.total < early.total * 1.15 + 4e6 && late.used < 2 * early.used,
      JSON.stringify([early, late]),
    );
    assert.deepEqual(
      host.logs.filter(({ status, level }) => status >= 500 || level === "ERROR"),
      [],
    );
  });
}

test("workerd: I/O stays in its own request once V8 has optimised the entry", async (t) => {
  const host = await optimisedWorkerd();
  t.after(() => host.stop());
  const api = clientOf(host.url);
  await ok(api.put("a", generation(0, 1)));
  for (let round = 0; round < 10; round++) {
    // Writes to one index take turns, so each is woken in the request of the one before it.
    const writes = Array.from({ length: 4 }, () => api.put("a?fresh", generation(round, 1), ANY));
    // A write whose I/O has strayed may never be answered.
    await Promise.race([Promise.allSettled(writes), host.failed]);
    assert.deepEqual(host.errors, [], `in round ${round}: ${host.errors[0]}`);
    await Promise.all(writes.map(ok));
  }
});

test("killing the server during uploads loses no acknowledged write, and corrupts nothing", async () => {
  const data = scratch("data");
  const names = ["a", "b", "c"];
  const [sent, acknowledged] = [{}, {}];
  for (let kill = 0; kill <= KILLS; kill++) {
    const host = await native({ data });
    const api = clientOf(host.url);
    for (const name of Object.keys(acknowledged)) {
      const { records } = await ok(api.get(`${name}/records?limit=1000`));
      const found = new Set(records.map(({ record }) => Number(record.description.split(" ")[1])));
      assert.deepEqual([records.length, found.size], [300, 1]);
      assert.ok(
        [...found][0] >= acknowledged[name] && [...found][0] <= sent[name],
        `${[...found]} of ${name}`,
      );
    }
    const started = {};
    const first = new Promise((resolve) => Object.assign(started, { resolve }));
    const uploading = names.map(async (name) => {
      for (;;) {
        sent[name] = (sent[name] ?? 0) + 1;
        const exists = (await api.get(name)).status === 200;
        await ok(api.put(name, generation(sent[name], 300), exists ? ANY : {}));
        acknowledged[name] = sent[name];
        started.resolve();
      }
    });
    const cutOff = Promise.all(uploading.map((done) => assert.rejects(done, TypeError)));
    await Promise.race([first, cutOff]);
    await sleep(Math.random() * 40);
    await host.stop("SIGKILL");
    await cutOff;
  }
  // Each index can have its file, and the last kill's lock and temporary file. The folder has a lock too.
  assert.ok(readdirSync(data).length <= 3 * names.length + 1, `${readdirSync(data)}`);
});
