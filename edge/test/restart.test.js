import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { idsOf, listen, tool } from "./client.js";
import { native, scratch, TOKEN } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

test("a restart searches the last known tools while their server is silent, unless its entry changed", async (t) => {
  let opened = Promise.resolve();
  const { url } = await listen(t, async (request, response) => {
    const { id, method } = await json(request);
    await opened;
    const result = {
      "server/discover": { supportedVersions: [VERSIONS[0]], capabilities: { tools: {} } },
      "tools/list": { tools: [tool("feed_cat"), tool("unlock_door")] },
      "tools/call": { content: [{ type: "text", text: "fed" }] },
    }[method];
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, result: { resultType: "complete", ...result } }));
  });
  const env = { TOOLSIFT_CACHE: scratch("cache") };
  async function start(more) {
    const host = await native({ config: { mcpServers: { home: { url, ...more } } }, env });
    t.after(() => host.stop());
    const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
    const found = await mcp.call("search_tools", { query: "feed the cat, unlock the door" });
    return { mcp, ids: idsOf(found).sort() };
  }
  assert.deepEqual((await start()).ids, ["feed_cat", "unlock_door"]);
  assert.equal(readdirSync(join(env.TOOLSIFT_CACHE, "servers")).length, 1);

  let open = () => {};
  opened = new Promise((resolve) => (open = resolve));
  const { mcp, ids } = await start();
  assert.deepEqual(ids, ["feed_cat", "unlock_door"]);
  const call = mcp.call("call_tool", { id: "feed_cat" });
  open();
  assert.equal(await call, "fed");

  assert.deepEqual((await start({ excludeTools: ["unlock_*"] })).ids, ["feed_cat"]);
});
