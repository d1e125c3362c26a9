// Clients of OpenAI-compatible endpoints.
import { CHECK_URL } from "./endpoint-advice.ts";
import { addressOf, type Endpoint, EndpointError, post } from "./endpoint-post.ts";
import { fail } from "./errors.ts";
import type { Embedder, JsonObject, LLM, LLMReply } from "./types.ts";

export type { Endpoint };

// Some servers send a list of parts, with the model's thinking among them.
const textOf = (content?: string | JsonObject[] | null): string =>
  Array.isArray(content)
    ? content.map((part) => (part.type === "text" ? part.text : "")).join("")
    : (content ?? "");

/** Reads the answer to a request that had a limit of tokens, or 0 for none. */
function readCompletion(
  { choices, usage }: JsonObject,
  limit: number,
): { reply: LLMReply; spentOnReasoning: boolean } {
  const { message, finish_reason: reason } = choices?.[0] ?? {};
  if (!message)
    throw fail("endpoint", `the endpoint's answer is not a chat completion; ${CHECK_URL}`);
  const { role: _, content: parts, tool_calls: toolCalls, ...extra } = message;
  const content = textOf(parts);
  // Some servers give no reason.
  const end = reason || (limit > 0 && usage?.completion_tokens >= limit ? "length" : "stop");
  const truncated = end === "length" || end === "content_filter";
  // A reply stops short of the limit if the context fills, or if `fields` has a lower one.
  const written = usage?.total_tokens - usage?.prompt_tokens;
  const spent = written > 0 ? Math.min(written, limit) : limit;
  // A token is at least a byte, so a shorter text means that tokens went to reasoning that isn't shown.
  const reasoned =
    new TextEncoder().encode(content).length < spent ||
    content.includes("<think>") ||
    usage?.completion_tokens_details?.reasoning_tokens > 0;
  const tokens = usage?.total_tokens;
  return {
    reply: { content, toolCalls: toolCalls ?? undefined, tokens, truncated, extra },
    spentOnReasoning: limit > 0 && end === "length" && reasoned,
  };
}

/** An LLM over Chat Completions, with time-outs and retries that honour Retry-After. */
export function chatEndpoint(endpoint: Endpoint): LLM {
  const url = addressOf(endpoint, "/chat/completions");
  const isSet = (field: string): boolean => endpoint.fields?.[field] !== undefined;
  const reserved = ["messages", "tools", "stream"].find(isSet);
  if (reserved) throw fail("invalid", `the LLM's request field "${reserved}" can't be set`);
  // Reasoning models refuse a temperature and max_tokens, and need far more tokens than a reply has.
  let plain = false;
  // Some models take tools only with their reasoning turned off.
  let noReasoning = false;
  const chat: LLM = async (request, context) => {
    const { messages, temperature, maxTokens } = request;
    const tools = request.tools?.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: { name, description, parameters: inputSchema },
    }));
    const bounds = plain ? undefined : { temperature, max_tokens: maxTokens };
    const effort = noReasoning && tools ? { reasoning_effort: "none" } : undefined;
    try {
      const body = { messages, tools, ...bounds, ...effort };
      const completion = await post(endpoint, url, body, context.signal);
      const { reply, spentOnReasoning } = readCompletion(completion, bounds ? maxTokens : 0);
      if (!spentOnReasoning) return reply;
      plain = true;
    } catch (error) {
      const refuses = (field: string): boolean =>
        error instanceof EndpointError && error.refuses(field) && !isSet(field);
      if (bounds && (refuses("max_tokens") || refuses("temperature"))) plain = true;
      else if (tools && !effort && refuses("reasoning_effort")) noReasoning = true;
      else throw error;
    }
    return chat(request, context);
  };
  return chat;
}

/** An embedder over the Embeddings API, to give as `model`. */
export function embeddingEndpoint(endpoint: Endpoint): Embedder {
  const url = addressOf(endpoint, "/embeddings");
  return async (input, { signal }) => {
    const { data } = await post(endpoint, url, { input }, signal);
    if (!Array.isArray(data))
      throw fail("endpoint", `the endpoint's answer has no embeddings; ${CHECK_URL}`);
    return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  };
}
