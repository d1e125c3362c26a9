// A trivial MCP server on the official SDK. It lists the tools of the file that it is given, and echoes a call.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../edge/", import.meta.url));
const { Server } = require("@modelcontextprotocol/sdk/server/index.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const schemas = require("@modelcontextprotocol/sdk/types.js");

const tools = JSON.parse(readFileSync(process.argv[2], "utf8"));
const server = new Server({ name: "trivial", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(schemas.ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(schemas.CallToolRequestSchema, ({ params }) => ({
  content: [{ type: "text", text: params.arguments.text }],
}));
await server.connect(new StdioServerTransport());
