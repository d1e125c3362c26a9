// Never run: tsc checks that the adapters fit the SDKs' own types, with no casts.
import type Anthropic from "@anthropic-ai/sdk";
import type { Client } from "@modelcontextprotocol/client";
import type { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { toolSearch } from "ai";
import type OpenAI from "openai";
import type { Index, LLM } from "toolsift";
import { rankTools } from "toolsift/ai";
import { anthropicSearch } from "toolsift/anthropic";
import { followMcp } from "toolsift/mcp";
import { chatSearch, responsesSearch } from "toolsift/openai";

declare const [index, anthropic, openai, mcp, oldMcp]: [
  Index,
  Anthropic,
  OpenAI,
  Client,
  OldClient,
];
const model = "m";

toolSearch({ search: rankTools() });
toolSearch({ search: rankTools({ messages: () => [], context: "earlier" }) });
await followMcp(index, "new", mcp);
await followMcp(index, "old", oldMcp);

const claude = anthropicSearch(index);
const turns: Anthropic.MessageParam[] = [];
const { content } = await anthropic.messages.create({
  model,
  max_tokens: 9,
  tools: claude.tools,
  messages: turns,
});
turns.push({ role: "user", content: await claude.answer(content, turns) });

const responses = responsesSearch(index);
const { output } = await openai.responses.create({ model, tools: responses.tools, input: "" });
await openai.responses.create({ model, input: await responses.answer(output) });

const chat = chatSearch(index);
const messages: OpenAI.ChatCompletionMessageParam[] = [];
const { choices } = await openai.chat.completions.create({ model, tools: chat.tools, messages });
for (const { message } of choices) messages.push(...(await chat.answer(message, messages)));

export const llm: LLM = async ({ messages }) =>
  (await openai.chat.completions.create({ model, messages })).choices[0]?.message.content ?? "";
