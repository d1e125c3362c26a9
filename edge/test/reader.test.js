// Answers that a reader takes out of prose.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { clientOf, ok, refused } from "./client.js";
import { built, inRepository, native, TOKEN, wazero, workerd } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const path = inRepository("internal/testkit/testdata/reader.siftmodel");
const index = built("internal/testkit/testdata/mills.jsonl");
const question = "Where was the designer of Harrow Mill born?";

for (const start of [native, wazero, workerd]) {
  test(`${start.name} reads the answer over REST and MCP, unless it is told not to`, async (t) => {
    const host = await start({ index, flags: ["--reader", path], reader: readFileSync(path) });
    t.after(() => host.stop());
    const api = clientOf(host.url);
    assert.equal((await ok(api.post("default/ask", { question }))).answer, "Tarnby");
    const plain = await ok(api.post("default/ask", { question, reader: false }));
    assert.deepEqual([plain.answer, plain.sentence.id], [null, "voss"]);
    const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
    assert.deepEqual((await mcp.call("ask", { question })).values, ["Tarnby"]);
  });
}

test("a Worker with no reader says which would fit", async (t) => {
  const host = await workerd({ index });
  t.after(() => host.stop());
  const asking = clientOf(host.url).post("default/ask", { question, reader: true });
  await refused(asking, 400, /24 MB as WORKER_READER/);
});
