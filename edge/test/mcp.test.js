import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { clientOf, idsOf, ok, refused, sample, trails, workplace } from "./client.js";
import { COMMAND, inRepository, native, TOKEN, workerd } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const FOR_TOOLS = ["describe_tool", "search_tools"];
const FOR_DOCUMENTS = ["aggregate", "ask", "filter", "keyword_search", "semantic_search"];

async function findsTools(mcp) {
  const { hits, noMatch } = await mcp.call("search_tools", { query: "forward an email", k: 2 });
  assert.deepEqual(
    [hits.length, hits[0].id, hits[0].record, noMatch],
    [2, "forward_email", undefined, false],
  );
  const { record } = await mcp.call("describe_tool", { id: hits[0].id });
  assert.ok(
    JSON.stringify(JSON.parse(sample("workplace/mail.json"))).includes(JSON.stringify(record)),
  );
  const whole = await mcp.call("search_tools", { query: "forward an email", definitions: true });
  assert.deepEqual(whole.hits[0].record, record);
  await mcp.fails("describe_tool", { id: "nope" }, /no record/);
  await mcp.fails("search_tools", { q: "x" }, /"q"/);
  await mcp.fails("search_tools", { query: "x", groups: ["mial"] }, /valid ones are \["mail"/);
}

async function answers(mcp) {
  const { answer } = await mcp.call("ask", { question: "how many trails are hard?" });
  const { set } = await mcp.call("filter", {
    where: { field: "difficulty", op: "eq", value: "hard" },
  });
  assert.ok(answer > 0);
  assert.equal((await mcp.call("aggregate", { op: "count", set })).count, answer);
  const { groups, text } = await mcp.call("ask", { question: "number of trails by difficulty" });
  assert.ok(groups.hard === answer && text.includes(`hard\t${answer}`), text);
  const question = "how many hard trails were closed by avalanches?";
  const { readings } = await mcp.call("ask", { question });
  assert.equal((await mcp.call("ask", { question, reading: 1 })).reading, readings[0].reading);
}

for (const start of [native, workerd]) {
  test(`${start.name}: each index is an MCP server, in both versions`, async (t) => {
    const host = await start();
    t.after(() => host.stop());
    const api = clientOf(host.url);
    await (await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN)).fails(
      "search_tools",
      { query: "x" },
      /no index "default"/,
    );
    await refused(api.post("/mcp/absent", {}), 404);
    await ok(api.put("default", workplace()));
    await ok(api.put("trails", trails()));
    await refused(api.post("/mcp", "[]"), 400, /batches/);
    for (const version of VERSIONS) {
      const [tools, documents] = await Promise.all(
        ["/mcp", "/mcp/trails"].map((path) => connect(t, version, host.url + path, TOKEN)),
      );
      assert.deepEqual([await tools.names(), await documents.names()], [FOR_TOOLS, FOR_DOCUMENTS]);
      await findsTools(tools);
      await answers(documents);
    }
  });
}

for (const version of VERSIONS) {
  test(`stdio serves tools and documents together, in ${version}`, async (t) => {
    const mcp = await connect(t, version, ["catalogs/workplace", "catalogs/trails.csv"]);
    assert.deepEqual(await mcp.names(), [...FOR_TOOLS, ...FOR_DOCUMENTS].sort());
    await findsTools(mcp);
    await answers(mcp);
    assert.ok(
      !idsOf(await mcp.call("search_tools", { query: "Seven Lakes Trek" })).includes(
        "seven-lakes-trek",
      ),
    );
  });
}

test("stdio answers what was piped in before it ends, whatever else is among it", () => {
  const input = [
    {
      id: 1,
      method: "initialize",
      params: {
        protocolVersion: VERSIONS[1],
        capabilities: {},
        clientInfo: { name: "c", version: "1" },
      },
    },
    { method: "notifications/initialized" },
    {
      id: 2,
      method: "tools/call",
      params: { name: "search_tools", arguments: { query: "forward an email" } },
    },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const output = execFileSync(COMMAND, ["mcp", inRepository("catalogs/workplace")], {
    input: `not JSON\n[]\n\n${input.join("")}`,
    stdio: "pipe",
  });
  const [notJSON, noMessage, , found] = String(output).trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    [notJSON.error.code, noMessage.error.code, found.result.structuredContent.hits[0].id],
    [-32700, -32600, "forward_email"],
  );
});
