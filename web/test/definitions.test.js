import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "toolsift";
import { anthropicTool } from "toolsift/anthropic";
import { chatTool, responsesTool } from "toolsift/openai";
import { definitionOf, exactJson, mcpTools, safeDefinitions } from "toolsift/tools";

const EXACT = [
  '"enum":[9007199254740993,9007199254740992]',
  '"maximum":9223372036854775807',
  '"default":1.0',
  '"minimum":1,',
  '"multipleOf":1e-3',
  '"const":0.12345678901234567890123',
  '"maxProperties":2.0',
];
const SCHEMA = `{"type":"object",${EXACT[6]},"properties":{"filter[id]":{${EXACT[0]}}},
  "allOf":[{"properties":{"size":{${EXACT[1]},${EXACT[2]},${EXACT[3]}${EXACT[4]}},"rate":{${EXACT[5]}}}}]}`;

async function hitsOf(catalog) {
  const index = await build(catalog, { model: "none" });
  const { hits } = await index.search("resize");
  index.dispose();
  return hits;
}

test("every format has a schema's numbers as they were written", async () => {
  for (const schema of [SCHEMA, JSON.stringify(SCHEMA)]) {
    const hits = await hitsOf(`[{"name":"resize","inputSchema":${schema}}]`);
    const shapes = [anthropicTool, chatTool, responsesTool];
    const formats = [mcpTools(hits), ...shapes.map((shape) => safeDefinitions(hits).map(shape))];
    for (const tools of formats) {
      for (const text of [exactJson(tools), ...(JSON.rawJSON ? [JSON.stringify(tools)] : [])])
        for (const part of EXACT) assert.ok(text.includes(part), `${part} is not in ${text}`);
    }
  }
});

test("numbers stay numbers, and follow a move or a change", async () => {
  const size = '{"minimum":9007199254740993,"exclusiveMinimum":true,"default":1.0}';
  const hits = await hitsOf(`[{"name":"resize","inputSchema":{"properties":{"size":${size}}}}]`);
  assert.ok(exactJson(hits).includes(size));
  const tools = safeDefinitions(hits);
  assert.deepEqual(hits[0].record.inputSchema.properties.size, JSON.parse(size));
  tools[0].inputSchema.properties.size.default = 2;
  assert.match(exactJson(tools), /"exclusiveMinimum":9007199254740993,"default":2}/);
});

test("an MCP tool keeps what a client reads, and its tokens are what a model gets", async () => {
  const kept = {
    name: "resize",
    title: "Resize",
    description: "Resize a disk.",
    inputSchema: { type: "object", properties: { size: { type: "integer" } } },
    annotations: { destructiveHint: true },
    outputSchema: { type: "object" },
  };
  const hits = await hitsOf([{ ...kept, icons: [{ src: `data:,${"A".repeat(2000)}` }] }]);
  assert.deepEqual(mcpTools(hits), [kept]);
  assert.equal(hits[0].tokens, Math.ceil(JSON.stringify(definitionOf(hits[0])).length / 4));
});
