import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { test } from "node:test";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { clientOf, idsOf, listen, ok, refused, tool, until } from "./client.js";
import { built, COMMAND, inRepository, native, scratch, TOKEN, workerd, written } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const EVERYTHING = inRepository(
  "edge/node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);

async function freePort() {
  const { port, close } = await listen();
  close();
  return port;
}

/** MCP's reference server, from npm. */
async function everything(t, transport, port) {
  const child = spawn("node", [EVERYTHING, transport], {
    env: { ...process.env, PORT: port },
    stdio: ["ignore", "ignore", "pipe"],
  });
  t.after(() => child.kill());
  for await (const [said] of on(child.stderr, "data")) if (/port/.test(said)) break;
  return () => child.kill() && once(child, "exit");
}

/** A server of the 2026 protocol that lists a tool a page, and whose last page points back at the second. */
async function paged(t, tools) {
  const seen = [];
  const handler = createMcpHandler(() => {
    const server = new Server(
      { name: "paged", version: "1" },
      { capabilities: { tools: { listChanged: true } } },
    );
    server.setRequestHandler("tools/list", ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return { tools: [tools[at]], nextCursor: `${at + 1 < tools.length ? at + 1 : 1}` };
    });
    server.setRequestHandler("tools/call", ({ params }) =>
      params.name === "hang"
        ? new Promise(() => {})
        : { content: [], structuredContent: { got: params.arguments } },
    );
    return server;
  });
  const { url } = await listen(t, async (request, response) => {
    seen.push(request.headers.authorization);
    const { method, headers } = request;
    const reply = await handler.fetch(
      new Request(url, { method, headers, body: method === "POST" ? await buffer(request) : null }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    Readable.from(reply.body ?? []).pipe(response);
  });
  t.after(() => handler.close());
  return { url, seen, changed: () => handler.notify.toolsChanged() };
}

for (const start of [native, workerd]) {
  test(`${start.name}: the gateway indexes its servers, and forwards calls`, async (t) => {
    const [port, ssePort, deadPort] = [await freePort(), await freePort(), await freePort()];
    const [stopReference] = await Promise.all([
      everything(t, "streamableHttp", port),
      everything(t, "sse", ssePort),
    ]);
    const tools = [
      tool("water_plants", "Water the garden"),
      tool("hang"),
      tool("feed_cat", "Give the cat its food"),
      tool("x".repeat(3000)),
      tool("unlock_door"),
    ];
    const home = await paged(t, tools);
    const silent = await listen(t, () => {});
    const mcpServers = {
      reference: { type: "http", url: `http://127.0.0.1:${port}/mcp` },
      legacy: { type: "sse", url: `http://127.0.0.1:${ssePort}/sse` },
      "my.home": {
        url: home.url,
        headers: { Authorization: "Bearer ${HOME_KEY}" },
        autoApprove: [],
        disabledTools: ["unlock_door"],
      },
      dead: { url: `http://127.0.0.1:${deadPort}/mcp?key=in-the-url` },
      silent: { url: silent.url },
    };
    const narrow = "only-for-the-home-group";
    // Natively it must be the server's notice that tells of a change.
    const config = {
      mcpServers,
      reads: "public",
      refreshSeconds: start === native ? 3600 : 1,
      limits: { seconds: 6 },
      tokens: [{ token: narrow, can: ["call"], groups: ["my.home"] }],
    };
    const host = await start({
      config,
      env: { HOME_KEY: "home-key" },
      index: built("catalogs/workplace/mail.json"),
    });
    t.after(() => host.stop());
    const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
    assert.deepEqual(await mcp.names(), [
      "call_read_tool",
      "call_tool",
      "call_write_tool",
      "describe_tool",
      "list_tools",
      "search_tools",
    ]);
    const search = (query) => mcp.call("search_tools", { query });
    await until(async () => `${(await search("x")).unavailableServers}` === "dead,silent");

    assert.deepEqual(idsOf(await search("add two numbers")).slice(0, 2), ["get-sum", "get-sum"]);
    await mcp.fails("call_tool", { id: "get-sum" }, /"legacy" "reference"/);
    const sum = (source) =>
      mcp.call("call_tool", { id: "get-sum", source, arguments: { a: 2, b: 40 } });
    for (const source of ["reference", "legacy"]) assert.match(await sum(source), /42/);
    assert.equal(
      (await mcp.raw("call_tool", { id: "get-tiny-image", source: "reference" })).content[1].type,
      "image",
    );
    await mcp.fails(
      "call_tool",
      { id: "get-sum", source: "reference", arguments: { a: "x" } },
      /number/,
    );
    await mcp.fails("call_tool", { id: "send_email" }, /not from an MCP server/);
    await refused(clientOf(host.url).delete("default"), 403, /started with/);

    await mcp.fails("call_tool", { id: "unlock_door" }, /no record/);

    const hanging = mcp.fails("call_tool", { id: "hang" }, /didn't answer in time/);
    const feed = { id: "feed_cat", arguments: { grams: 40 } };
    assert.deepEqual(await mcp.call("call_tool", feed), { got: { grams: 40 } });
    assert.deepEqual([...new Set(home.seen)], ["Bearer home-key"]);

    const [anyone, limited] = await Promise.all(
      [undefined, narrow].map((token) => connect(t, VERSIONS[1], `${host.url}/mcp`, token)),
    );
    await anyone.fails("call_tool", feed, /needs a token/);
    await limited.call("call_tool", feed);
    for (const name of ["call_tool", "describe_tool"])
      await limited.fails(name, { id: "echo", source: "reference" }, /no record/);
    const own = await limited.call("search_tools", { query: "echo", k: 50 });
    assert.deepEqual([own.hits.length, own.unavailableServers], [3, undefined]);

    tools[0] = tool("mow_lawn", "Cut the grass");
    home.changed();
    await until(async () => idsOf(await search("cut the grass"))[0] === "mow_lawn");
    await mcp.fails("call_tool", { id: "water_plants" }, /no record/);

    await stopReference();
    await mcp.fails(
      "call_tool",
      { id: "echo", source: "reference" },
      /"reference" can't be reached/,
    );
    await mcp.call("call_tool", feed);
    await everything(t, "streamableHttp", port);
    await until(
      async () =>
        !(
          await mcp.raw("call_tool", {
            id: "get-sum",
            source: "reference",
            arguments: { a: 1, b: 1 },
          })
        ).isError,
    );
    await hanging;
    assert.equal((await ok(clientOf(host.url).get("/v1/health"))).servers.dead, "down");
    assert.doesNotMatch(JSON.stringify(host.logs), /in-the-url|home-key|unstructured/);
  });
}

/** A server whose answers are written out, for what the SDKs' own servers don't do. */
async function scripted(t, answer) {
  const { url } = await listen(t, async (request, response) => {
    const message = request.method === "POST" ? await json(request) : {};
    if (message.id === undefined) return response.writeHead(message.method ? 202 : 405).end();
    const { status = 200, headers, ...reply } = answer(message, request.headers);
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...reply }));
  });
  return url;
}

test("a server's ttlMs delays no listing, and an older client gets its structured content as an object", async (t) => {
  const tools = [tool("first")];
  const url = await scripted(t, ({ method, params }) => ({
    result: {
      resultType: "complete",
      ...{
        "server/discover": { supportedVersions: [VERSIONS[0]], capabilities: { tools: {} } },
        "tools/list": { tools, ttlMs: 3_600_000, cacheScope: "public" },
        "tools/call": { content: [], structuredContent: params.arguments?.give },
      }[method],
    },
  }));
  const host = await native({ config: { mcpServers: { modern: { url } }, refreshSeconds: 1 } });
  t.after(() => host.stop());
  const [modern, old] = await Promise.all(
    VERSIONS.map((version) => connect(t, version, `${host.url}/mcp`, TOKEN)),
  );
  const given = async (mcp, give) =>
    (await mcp.raw("call_tool", { id: "first", arguments: { give } })).structuredContent;
  assert.deepEqual(
    [
      await given(modern, [1]),
      await given(old, [1]),
      await given(old, { a: 1 }),
      await given(old, null),
    ],
    [[1], { result: [1] }, { a: 1 }, undefined],
  );
  tools.push(tool("second"));
  await until(async () => !(await old.raw("describe_tool", { id: "second" })).isError);
});

test("a call gets a new session if the server has lost the old, whatever its 404 says", async (t) => {
  let session = "before";
  const url = await scripted(t, ({ method }, headers) => {
    const error = { code: -32600, message: "no such session" };
    if (method === "initialize") {
      const serverInfo = { name: "old", version: "1" };
      return {
        headers: { "mcp-session-id": session },
        result: { protocolVersion: VERSIONS[1], capabilities: { tools: {} }, serverInfo },
      };
    }
    if (headers["mcp-session-id"] !== session)
      return { status: headers["mcp-session-id"] ? 404 : 400, error };
    return {
      result:
        method === "tools/list"
          ? { tools: [tool("which")] }
          : { content: [{ type: "text", text: session }] },
    };
  });
  const host = await native({ config: { mcpServers: { old: { url } } } });
  t.after(() => host.stop());
  const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
  for (session of ["before", "after"])
    assert.equal(await mcp.call("call_tool", { id: "which" }), session);
});

test("over stdio it starts a client's own servers, and gives each only the SDKs' variables and its own", async (t) => {
  const mcpServers = {
    reference: { command: "node", args: [EVERYTHING], env: { GREETING: "hello" } },
    missing: { command: "no-such-command" },
    off: { command: "${UNSET}", disabled: true },
  };
  const config = written(
    "client.json",
    `\ufeff${JSON.stringify({ mcpServers, globalShortcut: "" })}`,
  );
  const mcp = await connect(t, VERSIONS[1], ["--config", config]);
  const { hits, unavailableServers } = await mcp.call("search_tools", {
    query: "environment variables",
  });
  assert.deepEqual([hits[0].id, unavailableServers], ["get-env", ["missing"]]);

  const host = await native({ config: { mcpServers }, env: { OTHER_SERVERS_KEY: "secret" } });
  t.after(() => host.stop());
  const served = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
  const variables = JSON.parse(await served.call("call_tool", { id: "get-env" }));
  const { TOOLSIFT_GATEWAYS: _, ...given } = variables;
  assert.deepEqual(given, { ...getDefaultEnvironment(), GREETING: "hello" });
});

test("restrictions hold or keep their server off, and hits carry their hints", async (t) => {
  const tools = [
    { ...tool("read_file"), annotations: { readOnlyHint: true, title: "Read" } },
    { ...tool("wipe_file"), annotations: { readOnlyHint: false, destructiveHint: true } },
    tool("touch_file"),
    tool("delete_file"),
  ];
  const { url } = await paged(t, tools);
  const mcpServers = {
    files: { url, excludeTools: ["delete_*", "remove_*"] },
    misspelt: { url, excludedTools: ["delete_file"] },
    quoted: { url, disabled: "true" },
  };
  const host = await native({ config: { mcpServers, logQueries: true } });
  t.after(() => host.stop());
  const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
  const { hits, unavailableServers } = await mcp.call("search_tools", { query: "file", k: 20 });
  assert.deepEqual(Object.fromEntries(hits.map((h) => [`${h.source}/${h.id}`, h.annotations])), {
    "files/read_file": { readOnlyHint: true },
    "files/wipe_file": { readOnlyHint: false, destructiveHint: true },
    "files/touch_file": undefined,
  });
  assert.deepEqual(unavailableServers, ["misspelt", "quoted"]);
  await mcp.fails("call_tool", { id: "delete_file" }, /no record/);
  await until(() => host.logs.some(({ pattern }) => pattern));
  assert.deepEqual(
    host.logs.flatMap(({ pattern }) => pattern ?? []),
    ["remove_*"],
  );
  assert.match(JSON.stringify(host.logs), /misspelt.*excludedTools/);
});

test("VS Code's file gets its workspace and its envFile", async (t) => {
  const workspace = scratch("project");
  const config = join(workspace, ".vscode", "mcp.json");
  mkdirSync(dirname(config), { recursive: true });
  writeFileSync(join(workspace, ".env"), "KEY=from-the-file\n");
  const server = { command: "node", args: [EVERYTHING] };
  const servers = {
    filled: { ...server, envFile: "${workspaceFolder}/.env", env: { ROOT: "${workspaceFolder}" } },
    prompted: { ...server, env: { KEY: "${input:key}" } },
  };
  writeFileSync(config, JSON.stringify({ servers, inputs: [{ id: "key" }] }));
  const mcp = await connect(t, VERSIONS[1], ["--config", config]);
  const { KEY, ROOT } = JSON.parse(await mcp.call("call_tool", { id: "get-env" }));
  assert.deepEqual([KEY, ROOT], ["from-the-file", workspace]);
});

// Each script starts the gateway, $0, on the config that lists it, $1.
for (const [wrapper, script] of Object.entries({
  "a shell": 'exec "$0" mcp --config "$1"',
  "a wrapper that clears the environment": 'exec env -i "$0" mcp --config "$1"',
  "a proxy that drops the capabilities": 'sed -u s/experimental/other/g | "$0" mcp --config "$1"',
})) {
  test(`a config that lists the gateway through ${wrapper} starts it once more at most`, async (t) => {
    const { url, seen } = await paged(t, [tool("feed_cat"), tool("walk_dog")]);
    const [config, starts] = [scratch("client.json"), scratch("starts")];
    // Should the guard fail, the count still ends the loop.
    const counted = `echo >> "$2"; [ $(wc -l < "$2") -lt 4 ] || exit; ${script}`;
    const mcpServers = {
      finder: { command: "sh", args: ["-c", counted, COMMAND, config, starts] },
      home: { url, headers: { Authorization: "${WHO:-nested}" } },
    };
    writeFileSync(config, JSON.stringify({ mcpServers }));
    const host = await native({ flags: ["--config", config], env: { WHO: "outer" } });
    t.after(() => host.stop());
    await until(() => host.logs.some(({ msg }) => /gateway itself/.test(msg)));
    const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
    const found = await mcp.call("search_tools", { query: "search tools, feed cat, walk dog" });
    assert.deepEqual(idsOf(found).sort(), ["feed_cat", "walk_dog"]);
    assert.equal(found.unavailableServers, undefined);
    assert.deepEqual([readFileSync(starts, "utf8"), [...new Set(seen)]], ["\n", ["outer"]]);
  });
}

test("a gateway leaves out its own URL, and uses a gateway with another config", async (t) => {
  const { url } = await paged(t, [tool("feed_cat"), tool("walk_dog")]);
  const inner = written("inner.json", JSON.stringify({ mcpServers: { home: { url } } }));
  const address = `127.0.0.1:${await freePort()}`;
  const mcpServers = {
    inner: { command: COMMAND, args: ["mcp", "--config", inner] },
    me: { url: `http://${address}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } },
  };
  const host = await native({ config: { mcpServers }, flags: ["--addr", address] });
  t.after(() => host.stop());
  const states = async () => (await ok(clientOf(host.url).get("/v1/health"))).servers;
  await until(async () => !Object.values(await states()).includes("starting"));
  assert.deepEqual(await states(), { inner: "up" });
  const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`, TOKEN);
  const feed = { id: "feed_cat", arguments: { grams: 40 } };
  assert.deepEqual(await mcp.call("call_tool", { id: "call_tool", arguments: feed }), {
    got: { grams: 40 },
  });
});
