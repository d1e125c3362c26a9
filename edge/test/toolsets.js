// An MCP server whose tools change during a call.
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const reading = (name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
});
const tools = [reading("enable"), reading("query")];
const capabilities = { tools: { listChanged: true } };
const server = new Server({ name: "toolsets", version: "1" }, { capabilities });
server.setRequestHandler("tools/list", () => ({ tools }));
server.setRequestHandler("tools/call", async ({ params }) => {
  if (params.name === "enable") {
    tools[1].annotations = {};
    tools.push(reading(params.arguments.name));
    await server.sendToolListChanged();
  }
  return { content: [{ type: "text", text: params.name }] };
});
await server.connect(new StdioServerTransport());
