import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { describe, test } from "node:test";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { idsOf, listen, tool, until } from "./client.js";
import { built, inRepository, native, TOKEN, written } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const CALLERS = ["call_read_tool", "call_write_tool", "call_tool"];
const hinted = (name, annotations) => ({ ...tool(name, "Works on a note"), annotations });
const NOTES = [
  { ...hinted("read_note", { readOnlyHint: true }), outputSchema: { type: "object" } },
  hinted("add_note", { readOnlyHint: false, destructiveHint: false }),
  hinted("wipe_note", { destructiveHint: true }),
  hinted("plain_note"),
  hinted("count_note"),
  hinted("purge_note", { readOnlyHint: true, title: "Purge" }),
];

/** A server that records the tools that it ran. It answers nothing until `ready` resolves. */
async function upstream(t, tools, { info, instructions, ready } = {}) {
  const ran = [];
  const handler = createMcpHandler(() => {
    const options = { capabilities: { tools: {} }, instructions };
    const server = new Server({ name: "upstream", version: "1", ...info }, options);
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", ({ params }) => {
      ran.push(params.name);
      return { content: [], structuredContent: { ran: params.name, ...params.arguments } };
    });
    return server;
  });
  const { url } = await listen(t, async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? await buffer(request) : null;
    await ready;
    const reply = await handler.fetch(new Request(url, { method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    Readable.from(reply.body ?? []).pipe(response);
  });
  t.after(() => handler.close());
  return { url, ran };
}

async function serve(t, options) {
  const host = await native(options);
  t.after(() => host.stop());
  return host;
}

async function listed({ client }) {
  const { tools } = await client.listTools();
  return Object.fromEntries(tools.map((definition) => [definition.name, definition]));
}

describe("a gateway", { concurrency: true }, () => {
  for (const version of VERSIONS) {
    test(`runs through each call tool only what its annotations admit, in ${version}`, async (t) => {
      const { url, ran } = await upstream(t, NOTES);
      const toolHints = { count_note: "read", "c*": "write", "pu*": "destructive", "pur*": "read" };
      const pinnedTools = ["read_*", "purge_note", "absent"];
      const mcpServers = {
        notes: { url, toolHints, pinnedTools },
        wrong: { url, toolHints: { wipe_note: "safe" } },
        misspelt: { url, hints: { purge_note: "destructive" } },
      };
      const token = "a-token-that-only-reads";
      const host = await serve(t, {
        config: { mcpServers, tokens: [{ token, can: ["call-read"] }] },
        index: built("catalogs/workplace/mail.json"),
      });
      const mcp = await connect(t, version, `${host.url}/mcp`, TOKEN);
      const search = { query: "note", groups: ["notes"], k: 20 };
      const callers = async (from) => {
        const { hits } = await from.call("search_tools", search);
        return Object.fromEntries(hits.map(({ id, callWith }) => [id, callWith]));
      };
      const needs = {
        read_note: "call_read_tool",
        count_note: "call_read_tool",
        add_note: "call_write_tool",
        wipe_note: "call_tool",
        plain_note: "call_tool",
        purge_note: "call_tool",
      };
      assert.deepEqual(await callers(mcp), needs);
      for (const [id, needed] of Object.entries(needs)) {
        for (const caller of CALLERS) {
          const isAdmitted = CALLERS.indexOf(caller) >= CALLERS.indexOf(needed);
          if (isAdmitted) await mcp.call(caller, { id });
          else await mcp.fails(caller, { id }, new RegExp(`use ${needed}$`));
          assert.deepEqual(ran.splice(0), isAdmitted ? [id] : []);
        }
      }
      const purge = await mcp.call("describe_tool", { id: "purge_note" });
      const { title, readOnlyHint, destructiveHint } = purge.record.annotations;
      assert.deepEqual(
        [purge.callWith, title, readOnlyHint, destructiveHint],
        ["call_tool", "Purge", false, true],
      );
      assert.equal((await mcp.call("describe_tool", { id: "send_email" })).callWith, undefined);
      const { unavailableServers } = await mcp.call("search_tools", { query: "note" });
      assert.deepEqual(unavailableServers, ["misspelt", "wrong"]);
      await until(() => host.logs.some(({ pattern }) => pattern === "absent"));

      const tools = await listed(mcp);
      const hints = (name) =>
        ["readOnlyHint", "destructiveHint"].map((hint) => tools[name].annotations[hint]);
      assert.deepEqual([...CALLERS, "notes__purge_note"].map(hints), [
        [true, false],
        [false, false],
        [false, true],
        [false, true],
      ]);
      assert.deepEqual(tools.notes__read_note.outputSchema, { type: "object" });
      assert.deepEqual(await mcp.call("notes__read_note", { n: 1 }), { ran: "read_note", n: 1 });
      assert.deepEqual(await mcp.call("notes__purge_note"), { ran: "purge_note" });
      await assert.rejects(mcp.raw("notes__wipe_note", {}), /unknown tool/);

      ran.length = 0;
      const reader = await connect(t, version, `${host.url}/mcp`, token);
      assert.deepEqual(await reader.names(), [
        "call_read_tool",
        "describe_tool",
        "list_tools",
        "notes__read_note",
        "search_tools",
      ]);
      const runnable = Object.entries(await callers(reader)).filter(([, caller]) => caller);
      assert.deepEqual(runnable.map(([id]) => id).sort(), ["count_note", "read_note"]);
      for (const caller of CALLERS)
        for (const id of ["add_note", "plain_note", "purge_note"])
          await reader.fails(caller, { id }, /only read-only tools/);
      await reader.fails("notes__purge_note", {}, /only read-only tools/);
      await reader.call("call_read_tool", { id: "count_note" });
      assert.deepEqual(ran, ["count_note"]);
    });

    test(`names its servers and lets a caller browse those it may see, in ${version}`, async (t) => {
      const many = Array.from({ length: 70 }, (_, i) => tool(`report_${i}`));
      const notes = await upstream(t, NOTES, { info: { description: "Keeps\nnotes" } });
      const sales = await upstream(t, many, { instructions: "# Sales\n\nSales figures.\nMore." });
      const mcpServers = {
        notes: { url: notes.url, pinnedTools: ["add_note"] },
        sales: { url: sales.url },
        "my.diary": { url: notes.url, description: "My own diary", pinnedTools: ["add_note"] },
      };
      const token = "a-token-for-sales-alone";
      const tokens = [{ token, can: ["call"], groups: ["sales"] }];
      const host = await serve(t, { config: { mcpServers, tokens } });
      const first = await connect(t, version, `${host.url}/mcp`, TOKEN);
      const servers = async (from) => (await from.call("list_tools", {})).servers;
      await until(async () => (await servers(first)).every(({ state }) => state === "up"));

      const mcp = await connect(t, version, `${host.url}/mcp`, TOKEN);
      const tools = await listed(mcp);
      for (const text of [mcp.client.getInstructions(), tools.search_tools.description]) {
        assert.match(text, /^- my\.diary: My own diary \[.*read_note/m);
        assert.match(text, /^- notes: Keeps notes \[/m);
        assert.match(text, /^- sales: Sales figures\. \[.* and 64 more\]$/m);
      }
      const diary = Object.keys(tools).find((name) => /^my_diary__add_note__\w{8}$/.test(name));
      assert.deepEqual(await mcp.call(diary, {}), { ran: "add_note" });

      const page = await mcp.call("list_tools", { server: "sales" });
      const last = await mcp.call("list_tools", { server: "sales", offset: page.nextOffset });
      assert.deepEqual(
        [...page.tools, ...last.tools].map(({ id }) => id).sort(),
        many.map(({ name }) => name).sort(),
      );
      assert.deepEqual([last.nextOffset, last.tools[0].callWith], [undefined, "call_tool"]);
      await mcp.fails("list_tools", { server: "sales", offset: -1 }, /negative/);

      const valid = /"Sale"; the valid ones are \["sales" "notes" "my.diary"\]/;
      await mcp.fails("list_tools", { server: "Sale" }, valid);
      await mcp.fails("search_tools", { query: "report", groups: ["Sale"] }, valid);
      const partly = await mcp.call("search_tools", { query: "note", groups: ["notes", "Sale"] });
      assert.equal(partly.hits[0].group, "notes");
      assert.match(partly.advice, valid);

      const narrow = await connect(t, version, `${host.url}/mcp`, token);
      const seen = [narrow.client.getInstructions(), await listed(narrow), await servers(narrow)];
      assert.match(JSON.stringify(seen), /Sales figures/);
      assert.doesNotMatch(JSON.stringify(seen), /notes|diary/);
      await narrow.fails("list_tools", { server: "notes" }, /valid ones are \["sales"\]$/);
      await narrow.fails("notes__add_note", {}, /no record/);
    });

    test(`says that a server is starting, and then that the list changed, in ${version}`, async (t) => {
      let start;
      const ready = new Promise((resolve) => {
        start = resolve;
      });
      const quick = await upstream(t, NOTES);
      const slow = await upstream(t, [tool("feed_cat", "Give the cat its food")], { ready });
      const mcpServers = {
        notes: { url: quick.url },
        home: { url: slow.url, description: "Pets", pinnedTools: ["feed_cat"] },
      };
      const config = written("servers.json", JSON.stringify({ mcpServers }));
      const mcp = await connect(t, version, ["--config", config]);
      let hasChanged = false;
      const isModern = version === VERSIONS[0];
      mcp.client.setNotificationHandler(
        isModern ? "notifications/tools/list_changed" : ToolListChangedNotificationSchema,
        () => {
          hasChanged = true;
        },
      );
      if (isModern) await mcp.client.listen({ toolsListChanged: true });

      const search = () => mcp.call("search_tools", { query: "feed the cat" });
      const early = await search();
      assert.deepEqual([early.startingServers, early.noMatch], [["home"], undefined]);
      assert.match(early.advice, /still starting/);
      assert.match((await listed(mcp)).search_tools.description, /home \(still starting\): Pets/);
      assert.match((await mcp.call("list_tools", { server: "home" })).advice, /still starting/);
      for (const name of ["describe_tool", "call_tool"])
        await mcp.fails(name, { id: "feed_cat" }, /"home".* still starting/);
      await mcp.fails("home__feed_cat", {}, /"home".* still starting/);
      await mcp.fails("call_tool", { id: "feed_cat", source: "notes" }, /no record with the id/);

      start();
      await until(async () => hasChanged && (await mcp.names()).includes("home__feed_cat"));
      await until(async () => !(await search()).unavailableServers);
      const late = await search();
      assert.deepEqual([idsOf(late)[0], late.startingServers], ["feed_cat", undefined]);
      assert.deepEqual(await mcp.call("home__feed_cat", {}), { ran: "feed_cat" });
    });
  }
});

test("the request after a change of tools gets the new list and its hints", async (t) => {
  const sets = { command: "node", args: [inRepository("edge/test/toolsets.js")] };
  const config = written("toolsets.json", JSON.stringify({ mcpServers: { sets } }));
  const mcp = await connect(t, VERSIONS[0], ["--config", config]);
  const enable = (name) => mcp.call("call_read_tool", { id: "enable", arguments: { name } });
  await enable("first");
  await mcp.fails("call_read_tool", { id: "query" }, /destructive/);
  await enable("second");
  assert.equal(await mcp.call("call_read_tool", { id: "second" }), "second");
  await enable("third");
  assert.equal(idsOf(await mcp.call("search_tools", { query: "third" }))[0], "third");
  await enable("fourth");
  const { tools } = await mcp.call("list_tools", { server: "sets" });
  assert.ok(tools.some(({ id }) => id === "fourth"));
});
