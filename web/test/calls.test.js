import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { build } from "toolsift";
import { serve } from "../scripts/site.ts";

const KEY = "the-shop's/own+key";
const spec = {
  openapi: "3.1.0",
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } },
  paths: {
    "/orders/{id}": {
      post: {
        summary: "Change an order",
        parameters: [{ name: "id", in: "path" }],
        requestBody: { content: { "application/json": { schema: { properties: { item: {} } } } } },
      },
    },
  },
};

test("an OpenAPI operation is called, within its origin and its bounds", async (t) => {
  const [seen, elsewhere] = [[], []];
  const other = await serve((request, response) => {
    elsewhere.push(request.url);
    response.end();
  });
  const shop = await serve(async (request, response) => {
    seen.push([request.method, request.url, request.headers["x-key"], await text(request)]);
    const id = request.url.split("/").pop();
    const location = { away: other.url, moved: "1", done: "1", loop: "loop" }[id];
    if (location) return response.writeHead(id === "done" ? 303 : 307, { location }).end();
    if (id === "renamed") return response.writeHead(301, { location: "1" }).end();
    if (id === "php") return response.end(request.headers["x-key"].replaceAll("/", "\\/"));
    if (id === "endless") return response.write("é".repeat(100_000));
    if (id === "echo") return response.writeHead(401).end(`${"x".repeat(95)}${KEY}`);
    if (id !== "hang") response.end("{}");
  });
  t.after(other.close);
  t.after(shop.close);
  const index = await build(spec, { model: "none" });
  const [hit] = (await index.search("change an order")).hits;
  const api = { url: new URL("/v1", shop.url).href, credentials: { key: KEY } };
  const call = (id, options) =>
    index.call(hit, { id, item: "thé" }, { ...api, responseBytes: 100, ...options });

  assert.deepEqual(await call("a/b"), { status: 200, headers: {}, body: "{}", truncated: false });
  await call("moved");
  await call("done");
  const body = '{"item":"thé"}';
  assert.deepEqual(seen, [
    ["POST", "/v1/orders/a%2Fb", KEY, body],
    ["POST", "/v1/orders/moved", KEY, body],
    ["POST", "/v1/orders/1", KEY, body],
    ["POST", "/v1/orders/done", KEY, body],
    ["GET", "/v1/orders/1", KEY, ""],
  ]);
  for (const id of ["away", "loop", "renamed"])
    assert.match((await call(id)).note, /wasn't followed/);
  assert.deepEqual(elsewhere, []);
  const cut = await call("endless");
  assert.deepEqual([cut.body, cut.truncated], ["é".repeat(50), true]);
  assert.match((await call("echo")).body, /x\*{5}$/);
  assert.match((await call("php", { credentials: { key: "abcd/efgh" } })).body, /^\*+$/);
  assert.equal((await index.request(hit, { id: 7 }, api)).url, `${api.url}/orders/7`);

  await assert.rejects(call(".."), { code: "invalid" });
  await assert.rejects(call("1", { url: undefined }), { code: "invalid" });
  await assert.rejects(call("hang", { signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
});
