// An MCP server that shows what reaches it. As a command it speaks 2026-07-28, unless its argument is 2025-11-25.
import { setTimeout as sleep } from "node:timers/promises";
import { acceptedContent, inputRequired, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";

const cancelled = [];
const text = (value) => ({ content: [{ type: "text", text: value }] });

const tools = {
  async work({ steps }, request) {
    for (let progress = 1; progress <= steps; progress++) {
      const params = { progressToken: request._meta.progressToken, progress };
      await request.notify({ method: "notifications/progress", params });
      await sleep(200, null, { signal: request.signal });
    }
    return text("done");
  },
  wait: () => new Promise(() => {}),
  cancelled: () => text(cancelled.join()),
  async log(_, request) {
    await request.log("error", "out of paper");
    await sleep(200);
    return text("logged");
  },
  sign(_, request) {
    const answer = acceptedContent(request.inputResponses, "who");
    if (answer) return text(`signed by ${answer.name}`);
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    return inputRequired({
      inputRequests: { who: inputRequired.elicit({ message: "Who signs?", requestedSchema }) },
    });
  },
};

export function createOffice(label) {
  const capabilities = { tools: {}, prompts: {}, resources: {}, logging: {} };
  const server = new Server({ name: "office", version: "1" }, { capabilities });
  server.setRequestHandler("tools/list", () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })),
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const { name } = params.arguments;
    if (name) mcpReq.signal.addEventListener("abort", () => cancelled.push(name));
    return tools[params.name](params.arguments, mcpReq);
  });
  server.setRequestHandler("prompts/list", () => ({ prompts: [{ name: "memo" }] }));
  server.setRequestHandler("prompts/get", () => ({
    messages: [{ role: "user", content: text(label).content[0] }],
  }));
  server.setRequestHandler("resources/list", () => ({
    resources: [{ name: "plan", uri: "office://plan" }],
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    if (uri !== "office://plan") throw new Error("not found");
    return { contents: [{ uri, text: label }] };
  });
  return server;
}

const [, script, label] = process.argv;
if (script === import.meta.filename) {
  if (label === "2025-11-25") await createOffice(label).connect(new StdioServerTransport());
  else serveStdio(() => createOffice(label), { legacy: "reject" });
}
