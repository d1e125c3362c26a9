// The gateway beside a client that talks to its servers directly: a call, and the first search after a restart.
import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../edge/node_modules/@modelcontextprotocol/sdk/dist/esm/client/index.js";
import { StdioClientTransport } from "../../edge/node_modules/@modelcontextprotocol/sdk/dist/esm/client/stdio.js";
import { ToolSchema } from "../../edge/node_modules/@modelcontextprotocol/sdk/dist/esm/types.js";
import { inRepository, scratch } from "./command.ts";
import { speedTools } from "./data.ts";
import { duration, median } from "./race.ts";
import { publish, table } from "./report.ts";

const SERVERS = 30;
const TOOLS_EACH = 100;
const RESTARTS = 3;
const ROUNDS = 20;
const CALLS = 200;

interface Entry {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

function jsonFile(name: string, value: unknown): string {
  writeFileSync(scratch(name), JSON.stringify(value));
  return scratch(name);
}

const server = (name: string, tools: object[]): Entry => ({
  command: process.execPath,
  args: [inRepository("build/bench/gateway-server.js"), jsonFile(`${name}.json`, tools)],
});

const cache = scratch("gateway-cache");

function gateway(mcpServers: Record<string, Entry>): Entry {
  rmSync(cache, { recursive: true, force: true });
  return {
    command: inRepository("bin/toolsift"),
    args: ["mcp", "--config", jsonFile("gateway.json", { mcpServers })],
    env: { TOOLSIFT_CACHE: cache, TOOLSIFT_HOME: cache },
  };
}

/** Starts a server and lists its tools, as a client does. */
async function start(entry: Entry): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ ...entry, stderr: "ignore" }));
  await client.listTools();
  return client;
}

async function timeOf<T>(work: () => Promise<T>): Promise<[number, T]> {
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

const row = (job: string, ours: number, direct: number, target: string): string[] => [
  job,
  duration(ours),
  duration(direct),
  `**${(ours / direct).toPrecision(2)}**`,
  target,
];

async function call(): Promise<string[]> {
  const echo = server("echo", [{ name: "echo", inputSchema: { type: "object" } }]);
  const [direct, through] = [await start(echo), await start(gateway({ echo }))];
  const input = { text: "hello" };
  const jobs = [
    () => through.callTool({ name: "call_tool", arguments: { id: "echo", arguments: input } }),
    () => direct.callTool({ name: "echo", arguments: input }),
  ].map((run) => ({ run, times: [] as number[] }));
  // The first half of the rounds warms up.
  for (let round = 0; round < 2 * ROUNDS; round++) {
    for (const { run, times } of jobs) {
      for (let i = 0; i < CALLS; i++) {
        const [time, { content }] = await timeOf(run);
        assert.deepEqual(content, [{ type: "text", ...input }]);
        if (round >= ROUNDS) times.push(time);
      }
    }
  }
  await Promise.all([direct.close(), through.close()]);
  const [ours = 0, theirs = 0] = jobs.map(({ times }) => median(times));
  return row("A call to a trivial local server", ours, theirs, "3");
}

async function restart(): Promise<string[]> {
  // The SDK's client refuses a list that has an invalid tool.
  const tools = speedTools()
    .filter((tool) => ToolSchema.safeParse(tool).success)
    .slice(-SERVERS * TOOLS_EACH);
  assert.equal(tools.length, SERVERS * TOOLS_EACH);
  const entries = Array.from({ length: SERVERS }, (_, i) =>
    server(`server${i}`, tools.slice(i * TOOLS_EACH, (i + 1) * TOOLS_EACH)),
  );
  const [direct, clients] = await timeOf(() => Promise.all(entries.map(start)));
  await Promise.all(clients.map((client) => client.close()));

  const entry = gateway(Object.fromEntries(entries.map((each, i) => [`server${i}`, each])));
  const first = await start(entry);
  const stored = () => readdirSync(`${cache}/servers`).filter((name) => !name.startsWith("new-"));
  for (const end = Date.now() + 30_000; stored().length < SERVERS; await sleep(100))
    assert.ok(Date.now() < end, "some servers never listed their tools");
  await first.close();

  const query = tools.at(-1)?.name;
  const times: number[] = [];
  for (let i = 0; i < RESTARTS; i++) {
    const [time, { client, found }] = await timeOf(async () => {
      const client = await start(entry);
      const found = await client.callTool({ name: "search_tools", arguments: { query } });
      return { client, found: found.structuredContent as { hits: { name: string }[] } };
    });
    assert.equal(found.hits[0]?.name, query);
    times.push(time);
    await client.close();
  }
  return row("From a restart to the first search's answer", median(times), direct, "0.1");
}

const header = ["Job", "Through the gateway", "Directly", "Ratio", "Target"];
publish("gateway", table(header, [await call(), await restart()]));
