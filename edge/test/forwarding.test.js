// What a client gets from a server through the gateway, compared with what it gets directly.
import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { listen, until } from "./client.js";
import { COMMAND, inRepository, native, scratch, TOKEN, workerd, written } from "./hosts.js";
import { VERSIONS } from "./mcp.js";
import { createOffice } from "./office.js";

const [STATELESS] = VERSIONS;
const node = (path, ...args) => ({ command: "node", args: [inRepository(path), ...args] });
const everything = node("edge/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const office = (version) => node("edge/test/office.js", version);
const DOCUMENT = "demo://resource/static/document/features.md";
const ANSWER = { action: "accept", content: { name: "Ada" } };

// With remembered lists, a tool is found before its server has started.
const uncached = () => ({ TOOLSIFT_CACHE: scratch("cache") });

const gatewayOf = (mcpServers, limits) => ({
  command: COMMAND,
  env: uncached(),
  args: ["mcp", "--config", written("config.json", JSON.stringify({ mcpServers, limits }))],
});

/** Connects a client that answers whatever it is asked, and keeps its notifications. */
async function connect(t, version, { url, token, ...command }) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: {
        roots: { listChanged: true },
        sampling: {},
        elicitation: { form: {}, url: {} },
      },
      versionNegotiation: { mode: version === STATELESS ? { pin: version } : "legacy" },
    },
  );
  const user = {
    client,
    asked: [],
    heard: [],
    roots: [{ uri: "file:///work", name: "work" }],
    delay: 0,
  };
  client.setRequestHandler("roots/list", () => ({ roots: user.roots }));
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    user.asked.push([params.message, params.requestedSchema, params.url]);
    await new Promise((resolve) => setTimeout(resolve, user.delay));
    if (params.url) return { action: "accept" };
    const choices = params.requestedSchema.properties.interpretation?.oneOf;
    return choices ? { action: "accept", content: { interpretation: choices[0].const } } : ANSWER;
  });
  client.setRequestHandler("sampling/createMessage", ({ params }) => {
    user.asked.push([params.messages, params.systemPrompt, params.maxTokens]);
    return { role: "assistant", model: "small", content: { type: "text", text: "A poem." } };
  });
  client.fallbackNotificationHandler = async (notice) => user.heard.push(notice);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit })
      : new StdioClientTransport({ ...command, stderr: "ignore" }),
  );
  t.after(() => client.close());
  const isDirect = command.command === "node";
  return Object.assign(user, {
    call: (id, input = {}, options = {}, _meta = undefined) =>
      client.callTool(
        isDirect
          ? { name: id, arguments: input, _meta }
          : { name: "call_tool", arguments: { id, arguments: input }, _meta },
        options,
      ),
    text: async (...call) => (await user.call(...call)).content[0].text,
    has: (id) =>
      until(
        async () => !(await client.callTool({ name: "describe_tool", arguments: { id } })).isError,
      ),
    notices: (kind) => user.heard.filter(({ method }) => method === `notifications/${kind}`),
    subscribe: async (uri) => {
      if (version === STATELESS) return client.listen({ resourceSubscriptions: [uri] });
      await client.subscribeResource({ uri });
      return { close: () => client.unsubscribeResource({ uri }) };
    },
  });
}

/** Leaves out what differs between two runs or two versions: times, the envelope, two defaults, and the order of keys in JSON text. */
function comparable(result) {
  const { _meta, ttlMs, cacheScope, resultType, ...rest } = result;
  const words = (text) =>
    text
      .replace(/\d+:\d+:\d+/g, "")
      .split(/[\s,]+/)
      .sort()
      .join(" ");
  return JSON.parse(JSON.stringify(rest), (key, value) => {
    if (key === "hasMore" || key === "required") return value || undefined;
    return key === "text" ? words(value) : value;
  });
}

const failure = (error) => ({ code: error.code, data: error.data });
const complete = (ref, name, value, context) => (user) =>
  user.client.complete({ ref, argument: { name, value }, context });
const FILE = { name: "note.gz", data: "data:text/plain,hello" };
const TEAM = { type: "ref/prompt", name: "completable-prompt" };
const calls = (...list) =>
  Object.fromEntries(list.map(([id, input]) => [id, (user) => user.call(id, input)]));

const FEATURES = {
  resources: ({ client }) => client.listResources(),
  templates: ({ client }) => client.listResourceTemplates(),
  document: ({ client }) => client.readResource({ uri: DOCUMENT }),
  templated: ({ client }) => client.readResource({ uri: "demo://resource/dynamic/text/7" }),
  missing: ({ client }) => client.readResource({ uri: "demo://nothing" }).catch(failure),
  prompts: ({ client }) => client.listPrompts(),
  simple: ({ client }) => client.getPrompt({ name: "simple-prompt" }),
  filled: ({ client }) => client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
  unfilled: ({ client }) => client.getPrompt({ name: "args-prompt" }).catch(failure),
  embedded: ({ client }) =>
    client.getPrompt({
      name: "resource-prompt",
      arguments: { resourceType: "Text", resourceId: "1" },
    }),
  department: complete(TEAM, "department", "E"),
  member: complete(TEAM, "name", "", { arguments: { department: "Sales" } }),
  variable: complete(
    { type: "ref/resource", uri: "demo://resource/dynamic/text/{resourceId}" },
    "resourceId",
    "3",
  ),
  ...calls(
    ["echo", { message: "hello" }],
    ["get-sum", { a: 1, b: 2 }],
    ["get-tiny-image"],
    ["get-annotated-message", { messageType: "error", includeImage: true }],
    ["get-structured-content", { location: "Chicago" }],
    ["get-resource-links", { count: 2 }],
    ["get-resource-reference"],
    ["gzip-file-as-resource", FILE],
  ),
  linked: ({ client }) => client.readResource({ uri: "demo://resource/session/note.gz" }),
  async progress(user) {
    const steps = [];
    const result = await user.call(
      "trigger-long-running-operation",
      { duration: 0.3, steps: 3 },
      { onprogress: (step) => steps.push(step) },
    );
    return { ...comparable(result), first: steps.find(({ total }) => total) }; // the last step races the result
  },
};

const SIGN_IN = { url: "https://shop.example/pay", elicitationId: "1" };
const ASKING = {
  ...calls(
    ["get-roots-list"],
    ["trigger-sampling-request", { prompt: "Write a poem" }],
    ["trigger-elicitation-request"],
    ["trigger-url-elicitation", SIGN_IN],
  ),
  required: (user) =>
    user
      .call("trigger-url-elicitation", { ...SIGN_IN, errorPath: true })
      .catch(({ code }) => ({ code })),
  asked: ({ asked }) => ({ asked }),
};

async function outcomes(user, features) {
  const all = {};
  for (const [name, use] of Object.entries(features)) {
    all[name] = comparable(await use(user));
    assert.ok(!all[name].isError, JSON.stringify(all[name]));
  }
  return all;
}

async function hearsUpdates(user) {
  const subscription = await user.subscribe(DOCUMENT);
  await user.call("toggle-subscriber-updates");
  await until(() => user.notices("resources/updated").length > 0);
  assert.equal(user.notices("resources/updated")[0].params.uri, DOCUMENT);
  await user.call("toggle-subscriber-updates");
  await subscription.close();
}

/** Checks the time limit of a few seconds, and that a cancellation and a log message get through. */
async function waitsAndCancels(user, version) {
  const [reporting, silent] = await Promise.all([
    user.text("work", { steps: 17 }),
    user.text("wait", { name: "silent" }),
  ]);
  assert.equal(reporting, "done");
  assert.match(silent, /didn't answer in time/);
  const stop = new AbortController();
  const options = { signal: stop.signal, onprogress: () => stop.abort() };
  await assert.rejects(user.call("work", { name: "stopped", steps: 1000 }, options));
  await until(async () => (await user.text("cancelled")) === "silent,stopped");
  const level = version === STATELESS ? { "io.modelcontextprotocol/logLevel": "info" } : undefined;
  await user.call("log", {}, { onprogress() {} }, level);
  assert.deepEqual(user.notices("message").at(-1).params, {
    level: "error",
    logger: "office",
    data: "out of paper",
  });
}

test("the gateway forwards the rest of MCP", { concurrency: 6 }, async (t) => {
  const direct = await connect(t, VERSIONS[1], everything);
  const [expected, expectedAsking] = [
    await outcomes(direct, FEATURES),
    await outcomes(direct, ASKING),
  ];
  const cases = [];
  const check = (name, run) => cases.push(t.test(name, run));

  for (const version of VERSIONS) {
    check(`stdio, ${version}: the reference server gives what it gives directly`, async (t) => {
      const user = await connect(t, version, gatewayOf({ everything }));
      await user.has("get-roots-list");
      if (version === STATELESS) await user.client.listen({ resourcesListChanged: true });
      assert.deepEqual(await outcomes(user, FEATURES), expected);
      assert.deepEqual(await outcomes(user, ASKING), expectedAsking);
      await until(() => user.notices("resources/list_changed").length > 0);
      await hearsUpdates(user);
      const described = await user.client.callTool({
        name: "describe_tool",
        arguments: { id: "echo" },
      });
      assert.equal(described.structuredContent.serverInstructions, direct.client.getInstructions());
      const stages = [];
      const research = { topic: "tides", ambiguous: true };
      const report = await user.text("simulate-research-query", research, {
        onprogress: ({ message }) => stages.push(message),
      });
      assert.match(report, /Research Report: tides/);
      assert.match(user.asked.at(-1)[0], /tides/);
      assert.ok(
        stages.some((stage) => /Analyzing/.test(stage)),
        `${stages}`,
      );
      if (version === STATELESS) return;
      user.roots = [{ uri: "file:///elsewhere" }];
      await user.client.sendRootsListChanged();
      await until(async () => /elsewhere/.test(await user.text("get-roots-list")));
      assert.match(user.notices("message").at(-1).params.data, /Roots updated/);
    });

    for (const theirs of VERSIONS) {
      check(
        `stdio, ${version} to ${theirs}: input and progress extend the time limit`,
        async (t) => {
          const user = await connect(
            t,
            version,
            gatewayOf({ office: office(theirs) }, { seconds: 2 }),
          );
          await user.has("work");
          user.delay = 2300;
          assert.equal(await user.text("sign"), "signed by Ada");
          await waitsAndCancels(user, version);
        },
      );
    }

    check(`HTTP, ${version}: progress, cancellation, logs and input`, async (t) => {
      const host = await native({
        env: uncached(),
        config: { mcpServers: { office: office(STATELESS) }, limits: { seconds: 3 } },
      });
      t.after(() => host.stop());
      const user = await connect(t, version, { url: host.url, token: TOKEN });
      await user.has("work");
      await waitsAndCancels(user, version);
      if (version === STATELESS) assert.equal(await user.text("sign"), "signed by Ada");
      else assert.match(await user.text("sign").catch(String), /capabilit/i);
    });
  }

  check("a name that two servers have is given its server's", async (t) => {
    const user = await connect(
      t,
      STATELESS,
      gatewayOf({ a: office("a"), b: office("b"), everything }),
    );
    await user.has("echo");
    const { client } = user;
    await until(async () => (await client.listPrompts()).prompts[1].name === "b.memo");
    assert.equal((await client.getPrompt({ name: "b.memo" })).messages[0].content.text, "b");
    await assert.rejects(client.getPrompt({ name: "memo" }), /"a.memo"/);
    const { uri } = (await client.listResources()).resources[1];
    assert.deepEqual((await client.readResource({ uri })).contents, [
      { uri: "toolsift:///b/office://plan", text: "b" },
    ]);
    await assert.rejects(client.readResource({ uri: "office://plan" }), /several servers/);
    assert.deepEqual(comparable(await FEATURES.templated(user)), expected.templated);
  });

  check("HTTP: a token gets nothing that is hidden from it, or another's", async (t) => {
    const tokens = [
      { token: "a-colleagues-own-token", can: ["call"] },
      { token: "only-for-the-office", can: ["call"], groups: ["office"] },
      { token: "only-for-searching" },
    ];
    const host = await native({
      env: uncached(),
      config: { mcpServers: { everything, office: office(STATELESS) }, tokens },
    });
    t.after(() => host.stop());
    const [user, colleague, narrow, reader] = await Promise.all(
      [{ token: TOKEN }, ...tokens].map(({ token }) =>
        connect(t, STATELESS, { url: host.url, token }),
      ),
    );
    await user.has("echo");
    await user.has("work");
    const { resources, prompts, missing, ...others } = FEATURES;
    for (const [name, outcome] of Object.entries(await outcomes(user, others)))
      assert.deepEqual(outcome, expected[name], name);

    const uris = async ({ client }) =>
      (await client.listResources()).resources.map(({ uri }) => uri);
    assert.ok((await uris(user)).includes("demo://resource/session/note.gz"));
    await until(async () => (await uris(colleague)).includes(DOCUMENT));
    assert.ok(!(await uris(colleague)).includes("demo://resource/session/note.gz"));
    await assert.rejects(FEATURES.linked(colleague), /not found/);
    await colleague.subscribe(DOCUMENT);
    await assert.rejects(reader.subscribe(DOCUMENT));
    await hearsUpdates(user);

    assert.deepEqual([await uris(narrow), await uris(reader)], [["office://plan"], []]);
    for (const outsider of [narrow, reader]) {
      assert.ok((await FEATURES.prompts(outsider)).prompts.every(({ name }) => name === "memo"));
      assert.deepEqual((await FEATURES.templates(outsider)).resourceTemplates, []);
      for (const use of ["document", "simple", "department"])
        await assert.rejects(FEATURES[use](outsider), use);
      const variable = await FEATURES.variable(outsider).catch(() => undefined);
      assert.deepEqual(variable?.completion.values ?? [], []);
      await assert.rejects(
        outsider.client.readResource({ uri: `toolsift:///everything/${DOCUMENT}` }),
      );
      await assert.rejects(outsider.client.getPrompt({ name: "everything.simple-prompt" }));
    }
    for (const other of [colleague, narrow, reader])
      assert.deepEqual(other.notices("resources/updated"), []);
  });

  check("a Worker forwards prompts, resources and requests for input", async (t) => {
    const handler = createMcpHandler(() => createOffice("remote"));
    t.after(() => handler.close());
    const { url } = await listen(t, async (request, response) => {
      const { method, headers } = request;
      const reply = await handler.fetch(
        new Request(url, { method, headers, body: await buffer(request) }),
      );
      response.writeHead(reply.status, Object.fromEntries(reply.headers));
      Readable.from(reply.body ?? []).pipe(response);
    });
    const host = await workerd({ config: { mcpServers: { office: { url } } } });
    t.after(() => host.stop());
    for (const version of VERSIONS) {
      const user = await connect(t, version, { url: host.url, token: TOKEN });
      await user.has("work");
      assert.equal(
        (await user.client.getPrompt({ name: "memo" })).messages[0].content.text,
        "remote",
      );
      const [{ uri }] = (await user.client.listResources()).resources;
      assert.equal((await user.client.readResource({ uri })).contents[0].text, "remote");
      assert.equal(await user.text("work", { steps: 1 }, { onprogress() {} }), "done");
      if (version === STATELESS) assert.equal(await user.text("sign"), "signed by Ada");
    }
  });
  await Promise.all(cases);
});
