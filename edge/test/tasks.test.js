// MCP's tasks through the gateway, compared with what a client gets directly. Only version 1 of the SDK has them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CallToolResultSchema,
  CreateTaskResultSchema,
  ElicitRequestSchema,
  RELATED_TASK_META_KEY,
} from "@modelcontextprotocol/sdk/types.js";
import { until } from "./client.js";
import { COMMAND, inRepository, native, scratch, TOKEN, written } from "./hosts.js";

const RESEARCH = "simulate-research-query";
const PINNED = `everything__${RESEARCH}`;
const everything = {
  command: "node",
  args: [inRepository("edge/node_modules/@modelcontextprotocol/server-everything/dist/index.js")],
};
const config = { mcpServers: { everything: { ...everything, pinnedTools: [RESEARCH] } } };

const overStdio = (command) => new StdioClientTransport({ ...command, stderr: "ignore" });
const through = (name, id) => (input) => ({ name, arguments: { id, arguments: input } });
const named = (name) => (input) => ({ name, arguments: input });

async function connect(t, transport) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  const [asked, statuses] = [[], []];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    asked.push(params._meta?.[RELATED_TASK_META_KEY]?.taskId);
    return { action: "accept", content: { interpretation: "historical" } };
  });
  client.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === "notifications/tasks/status") statuses.push(params);
  };
  await client.connect(transport);
  t.after(() => client.close());
  const { tasks } = client.experimental;
  const start = async (params) => {
    const options = { task: { ttl: 60_000 } };
    return (await client.request({ method: "tools/call", params }, CreateTaskResultSchema, options))
      .task;
  };
  const result = (id) => tasks.getTaskResult(id, CallToolResultSchema);
  const listed = async (id) => (await tasks.listTasks()).tasks.find(({ taskId }) => taskId === id);
  return { client, tasks, asked, statuses, start, result, listed };
}

/** Runs a task that asks for input, and returns what doesn't differ between two runs. */
async function completes(user, call) {
  const { taskId, status, ttl, pollInterval } = await user.start(
    call({ topic: "tides", ambiguous: true }),
  );
  assert.notEqual((await user.tasks.getTask(taskId)).status, "completed");
  const { content, _meta } = await user.result(taskId);
  assert.match(content[0].text, /Research Report: tides \(historical\)/);
  assert.deepEqual(_meta[RELATED_TASK_META_KEY], { taskId });
  assert.ok(user.asked.includes(taskId));
  assert.equal((await user.listed(taskId)).status, "completed");
  const heard = () => user.statuses.filter((task) => task.taskId === taskId);
  await until(() => heard().at(-1)?.status === "completed");
  const stages = heard().map((task) => [task.status, task.statusMessage]);
  return { status, ttl, pollInterval, content, stages };
}

/** The gateway keeps no status of a server's task, so each one here is the server's own. */
async function cancels(user, call) {
  const { taskId } = await user.start(call({ topic: "ice", ambiguous: true }));
  const cancelled = await user.tasks.cancelTask(taskId);
  assert.deepEqual([cancelled.taskId, cancelled.status], [taskId, "cancelled"]);
  const { status, statusMessage } = await user.tasks.getTask(taskId);
  assert.equal((await user.listed(taskId)).status, "cancelled");
  const refusal = (request) => request.then(assert.fail, ({ code }) => code);
  return {
    status,
    statusMessage,
    again: await refusal(user.tasks.cancelTask(taskId)),
    result: await refusal(user.result(taskId)),
    unknown: await refusal(user.tasks.getTask(`${taskId}0`)),
  };
}

test("a client uses tasks through the gateway", { concurrency: true }, async (t) => {
  const args = ["mcp", "--config", written("config.json", JSON.stringify(config))];
  const [direct, user] = await Promise.all([
    connect(t, overStdio(everything)),
    connect(t, overStdio({ command: COMMAND, args, env: { TOOLSIFT_CACHE: scratch("cache") } })),
  ]);
  const tools = async ({ client }) => (await client.listTools()).tools;
  await until(async () => (await tools(user)).some(({ name }) => name === PINNED));
  await until(async () => (await tools(direct)).some(({ name }) => name === RESEARCH));
  const cases = [];
  const check = (name, run) => cases.push(t.test(name, run));

  check("it is told which tools take a task", async () => {
    assert.deepEqual(
      user.client.getServerCapabilities().tasks,
      direct.client.getServerCapabilities().tasks,
    );
    const optional = (await tools(user)).filter(
      ({ execution }) => execution?.taskSupport === "optional",
    );
    assert.deepEqual(
      optional.map(({ name }) => name),
      ["call_read_tool", "call_tool", "call_write_tool", PINNED],
    );
  });

  for (const scenario of [completes, cancels]) {
    check(`a task ${scenario.name} as it does directly`, async () => {
      const calls = [through("call_tool", RESEARCH), through("call_write_tool", RESEARCH)];
      const [expected, ...outcomes] = await Promise.all([
        scenario(direct, named(RESEARCH)),
        ...[...calls, named(PINNED)].map((call) => scenario(user, call)),
      ]);
      for (const outcome of outcomes) assert.deepEqual(outcome, expected);
    });
  }

  check("a task's id names its server, and an ordinary call still waits", async () => {
    const [{ taskId }, { content }] = await Promise.all([
      user.start(named(PINNED)({ topic: "sand" })),
      user.client.callTool(named(PINNED)({ topic: "salt" })),
    ]);
    assert.match(taskId, /^everything:./);
    assert.match(content[0].text, /Research Report: salt/);
  });

  check("a refused call, or one of a tool without tasks, is a finished task", async () => {
    const refused = await user.start(through("call_read_tool", RESEARCH)({ topic: "tides" }));
    const { isError, content } = await user.result(refused.taskId);
    assert.ok(isError);
    assert.match(content[0].text, /use call_write_tool/);
    assert.equal((await user.listed(refused.taskId)).status, "completed");
    await assert.rejects(user.tasks.cancelTask(refused.taskId), { code: -32602 });

    const messages = [];
    const echo = through("call_read_tool", "echo")({ message: "hello" });
    for await (const message of user.tasks.callToolStream(echo)) messages.push(message);
    assert.equal(messages[0].type, "taskCreated");
    assert.equal(messages.at(-1).result.content[0].text, "Echo: hello");
  });

  check("HTTP offers no tasks, and says so in JSON-RPC", async (t) => {
    const host = await native({ config });
    t.after(() => host.stop());
    const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
    const url = new URL(`${host.url}/mcp`);
    const remote = await connect(t, new StreamableHTTPClientTransport(url, { requestInit }));
    assert.equal(remote.client.getServerCapabilities().tasks, undefined);
    for (const method of ["get", "result", "list", "cancel"]) {
      const request = { method: `tasks/${method}`, params: { taskId: "everything:1" } };
      await assert.rejects(remote.client.request(request, CallToolResultSchema), { code: -32601 });
    }
  });
  await Promise.all(cases);
});
