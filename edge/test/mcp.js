// The official TypeScript clients, one for each version of MCP.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHTTP } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { COMMAND, inRepository, scratch } from "./hosts.js";

export const VERSIONS = ["2026-07-28", "2025-11-25"];
const self = { name: "test", version: "1" };

/** Connects to a URL, or starts `toolsift mcp` with a list of arguments. */
export async function connect(t, version, target, token) {
  const modern = version === VERSIONS[0];
  const client = modern
    ? new Client(self, { versionNegotiation: { mode: "auto" } })
    : new OldClient(self);
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  await client.connect(
    Array.isArray(target)
      ? new (modern ? StdioClientTransport : OldStdio)({
          command: COMMAND,
          args: ["mcp", ...target],
          cwd: inRepository(""),
          env: { TOOLSIFT_CACHE: scratch("cache") },
          stderr: "ignore",
        })
      : new (modern ? StreamableHTTPClientTransport : OldHTTP)(new URL(target), { requestInit }),
  );
  t.after(() => client.close());
  if (modern) assert.equal(client.getProtocolEra(), "modern");
  const raw = (name, input) => client.callTool({ name, arguments: input });
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name).sort(),
    raw,
    async call(name, input) {
      const { isError, content, structuredContent } = await raw(name, input);
      assert.ok(!isError, content[0]?.text);
      return structuredContent ?? content[0].text;
    },
    async fails(name, input, phrase) {
      const { isError, content } = await raw(name, input);
      assert.ok(isError, content[0]?.text);
      assert.match(content[0].text, phrase);
    },
  };
}
