// Each test holds one write open, and checks what others can do meanwhile.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { clientOf, ok, refused, tool, until, workplace } from "./client.js";
import { native, TOKEN, wazero, workerd } from "./hosts.js";

const catalog = (size) => Array.from({ length: size }, (_, i) => tool(`tool_${i}`));
const memoryUsed = async (api) => (await ok(api.get("/v1/health"))).memory.used;

/** Keeps no connection, since workerd drops one as idle if a busy machine stretches a step to 5 seconds. */
function freshClientOf(url) {
  const closing = ([name, send]) => [
    name,
    (path, body) => send(path, body, { connection: "close" }),
  ];
  return Object.fromEntries(Object.entries(clientOf(url)).map(closing));
}

/** Sends a write's body up to an offset. */
function begin(url, method, path, body, sent = body.length) {
  const headers = { Authorization: `Bearer ${TOKEN}`, "Content-Length": body.length };
  const outgoing = request(`${url}/v1/indexes/${path}`, { method, headers }).on("error", () => {});
  const write = {
    answered: false,
    finish: () => outgoing.end(body.slice(sent)),
    leave: () => outgoing.destroy(),
    reply: once(outgoing, "response").then(async ([response]) => {
      write.answered = true;
      return { status: response.statusCode, body: await json(response) };
    }),
  };
  write.reply.catch(() => {});
  outgoing.write(body.slice(0, sent));
  return write;
}

for (const start of [native, wazero, workerd]) {
  test(`${start.name}: a long align holds up no other index, and what can't fit beside it is told to retry`, async (t) => {
    const host = await start({ config: { limits: { memoryBytes: 20e6 } } });
    t.after(() => host.stop("SIGKILL"));
    const api = freshClientOf(host.url);
    await ok(api.put("work", workplace()));
    const { records } = await ok(api.get("work/records?limit=150"));
    // These take far longer to learn than the test lasts, and over half of the memory.
    const examples = Array.from({ length: 8000 }, (_, i) => ({
      query: `${records[i % 150].id.replaceAll("_", " ")} for case ${i}`,
      gold: [records[i % 150].id],
    }));
    const align = begin(host.url, "POST", "work/align", JSON.stringify(examples));
    await until(async () => (await memoryUsed(api)) > 12e6);

    await ok(api.put("other", [tool("small")]));
    await ok(api.post("other/align", [{ query: "a wee one", gold: ["small"] }]));
    const { body, headers } = await refused(api.put("large", catalog(4000)), 503, /send it again/);
    assert.deepEqual([body.error.code, headers.get("retry-after")], ["busy", "1"]);
    assert.ok((await memoryUsed(api)) <= 20e6);
    assert.equal(align.answered, false);

    if (start === workerd) return; // which goes on with a request whose client has left
    align.leave();
    assert.equal((await ok(api.put("work/sources/late", [tool("late")]))).info.policy, null);
    await ok(api.put("large", catalog(4000)));
  });

  test(`${start.name}: a stalled upload holds only what it sent, and blocks no write to its index`, async (t) => {
    const host = await start({ config: { limits: { memoryBytes: 16e6 } } });
    t.after(() => host.stop("SIGKILL"));
    const api = freshClientOf(host.url);
    const padded = (name, bytes) => JSON.stringify([tool(name)]).padEnd(bytes);
    // Their lengths add up to more than the memory, and the last is over an eighth of it.
    const stalled = [...Array(9).fill(1.9e6), 2.2e6].map((bytes, i) =>
      begin(host.url, "PUT", `a/sources/s${i}`, padded(`slow_${i}`, bytes), 10_000),
    );
    await until(async () => (await memoryUsed(api)) >= 10 * 10_000);
    await ok(api.put("a/sources/quick", [tool("quick")]));
    assert.ok((await memoryUsed(api)) < 300_000);
    for (const upload of [stalled[0], stalled[9]]) {
      upload.finish();
      await ok(upload.reply);
    }
    const { records } = await ok(api.get("a/records"));
    assert.deepEqual(records.map(({ id }) => id).sort(), ["quick", "slow_0", "slow_9"]);
  });
}

for (const start of [native, workerd]) {
  test(`${start.name}: an upload that stays silent is timed out, and frees its memory`, async (t) => {
    const host = await start({ config: { limits: { seconds: 1 } } });
    t.after(() => host.stop("SIGKILL"));
    const silent = begin(host.url, "PUT", "a", JSON.stringify(catalog(100)), 2000);
    await refused(silent.reply, 408, /in time/);
    assert.equal(await memoryUsed(clientOf(host.url)), 0);
  });
}
