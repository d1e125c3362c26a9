import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { listen } from "./client.js";
import { built, native, TOKEN, workerd, written } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const KEY = "the-shop's/own+key";
const spec = written(
  "shop.yaml",
  `openapi: 3.1.0
security: [{ key: [] }]
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
paths:
  /orders/{id}:
    parameters: [{ name: id, in: path, schema: { type: string } }]
    get: { operationId: getOrder, summary: Get an order }
    delete: { operationId: deleteOrder, summary: Delete an order }
    put: { operationId: replaceOrder, summary: Replace an order }
  /orders/export:
    get: { operationId: dump }
  /orders/{id}/void:
    parameters: [{ name: id, in: path, schema: { type: string } }]
    get: { operationId: annul }
  /orders:
    post:
      operationId: createOrder
      summary: Place an order
      requestBody:
        content:
          application/json: { schema: { properties: { item: { type: string } } } }
`,
);

for (const start of [native, workerd]) {
  test(`${start.name}: the config's apis are callable`, async (t) => {
    const [seen, elsewhere] = [[], []];
    const other = await listen(t, (request, response) => {
      elsewhere.push(request.url);
      response.end();
    });
    const shop = await listen(t, async (request, response) => {
      const { method, url, headers } = request;
      seen.push([method, url, headers["x-key"], headers["x-team"], await text(request)]);
      const id = url.split("/").pop();
      const location = { away: other.url, moved: "/v1/orders/1", loop: url }[id];
      if (location) return response.writeHead(307, { location }).end();
      const status = { renamed: 301, done: 303 }[id];
      if (status) return response.writeHead(status, { location: "1" }).end();
      if (id === "endless") return response.write("é".repeat(100_000));
      if (id === "echo") return response.writeHead(401).end(`${"x".repeat(95)}${KEY}`);
      response.end(id === "image" ? Buffer.from([137, 0, 1]) : "{}");
    });
    const api = {
      spec,
      url: `${shop.url}/v1`,
      headers: { "X-Team": "a" },
      credentials: { key: `\${SHOP_KEY}` },
      responseBytes: 100,
      excludeTools: ["PUT *", "dump"],
      toolHints: { createOrder: "write", annul: "destructive" },
      pinnedTools: ["getOrder"],
    };
    const index = start === workerd ? built(`shop=${spec}`) : undefined;
    const service = await start({ config: { apis: { shop: api } }, env: { SHOP_KEY: KEY }, index });
    t.after(() => service.stop());
    const mcp = await connect(t, VERSIONS[0], `${service.url}/mcp`, TOKEN);
    const getting = (id) => ({ id: "GET /orders/{id}", arguments: { id } });
    const get = async (id) => (await mcp.raw("call_read_tool", getting(id))).structuredContent;

    const { hits } = await mcp.call("search_tools", { query: "order" });
    assert.deepEqual(Object.fromEntries(hits.map((hit) => [hit.name, hit.callWith])), {
      getOrder: "call_read_tool",
      createOrder: "call_write_tool",
      deleteOrder: "call_tool",
      annul: "call_tool",
    });
    const deleting = { id: "DELETE /orders/{id}", arguments: { id: "1" } };
    await mcp.fails("call_write_tool", deleting, /destructive/);
    await mcp.fails("call_read_tool", getting(".."), /part of the path/);
    await mcp.fails("call_read_tool", getting("export"), /the config hides/);
    await mcp.fails("shop__getOrder", { id: "Export/" }, /the config hides/);
    await mcp.fails("call_read_tool", getting("1/void"), /call that operation instead/);
    assert.equal((await get("a/b?c")).body, "{}");
    await mcp.call("call_write_tool", { id: "POST /orders", arguments: { item: "thé" } });
    await mcp.call("call_tool", deleting);
    await mcp.call("shop__getOrder", { id: "moved" });
    assert.deepEqual(seen, [
      ["GET", "/v1/orders/a%2Fb%3Fc", KEY, "a", ""],
      ["POST", "/v1/orders", KEY, "a", '{"item":"thé"}'],
      ["DELETE", "/v1/orders/1", KEY, "a", ""],
      ["GET", "/v1/orders/moved", KEY, "a", ""],
      ["GET", "/v1/orders/1", KEY, "a", ""],
    ]);

    for (const id of ["away", "loop"]) assert.match((await get(id)).note, /wasn't followed/);
    assert.deepEqual(elsewhere, []);
    assert.equal((await get("renamed")).status, 200);
    await mcp.fails("call_tool", { ...deleting, arguments: { id: "renamed" } }, /^HTTP 301/);
    await mcp.call("call_tool", { ...deleting, arguments: { id: "done" } });
    const older = await connect(t, VERSIONS[1], `${service.url}/mcp`, TOKEN);
    assert.equal((await older.call("call_read_tool", getting("1"))).status, 200);
    const { body, truncated, note } = await get("endless");
    assert.deepEqual([body, truncated], ["é".repeat(50), true]);
    assert.match(note, /cut at 100 bytes/);
    assert.match((await get("image")).note, /isn't text/);
    await mcp.fails("call_read_tool", getting("echo"), /^HTTP 401.*x\*{5}$/s);
    shop.close();
    await mcp.fails("call_read_tool", getting("1"), /"shop" can't be reached/);
    assert.ok(!JSON.stringify(service.logs).includes(KEY));
  });
}

test("a mistake in apis stops the start, and says what to mend", async () => {
  const url = "http://127.0.0.1:1";
  const tools = written("tools.json", '[{"name":"a","description":"b"}]');
  for (const [shop, phrase] of [
    [{ spec }, /url must be one such as/],
    [{ url }, /needs a .{1,3}spec/],
    [{ spec: tools, url }, /no OpenAPI operation/],
    [{ spec, url, credential: {} }, /credential/],
    [{ spec, url, credentials: { kye: "a" } }, /no operation uses the security scheme/],
  ]) {
    await assert.rejects(native({ config: { apis: { shop } } }), phrase);
  }
});
