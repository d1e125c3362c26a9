// Clients of OpenAI-compatible endpoints.
import { fail, messageOf, ToolsiftError, unlessAborted } from "./errors.ts";
import type { Embedder, JsonObject, LLM, LLMReply } from "./types.ts";

export interface Endpoint {
  /** A base URL, such as `http://localhost:11434/v1`. */
  url: string;
  model?: string;
  /** Anyone who can read a page can read a key in it. */
  key?: string;
  headers?: Record<string, string>;
  /** Fields to add to each request, which replace the client's own. One that is null is left out. */
  fields?: JsonObject;
  /** For each of up to three attempts, in milliseconds: 30,000 by default. */
  timeout?: number;
}

const ATTEMPTS = 3;
const FIRST_WAIT = 500;
const MAX_WAIT = 30_000;

function addressOf({ url }: Endpoint, path: string): URL {
  // Only a path from the root is the page's own: a host with no scheme must not pass for one.
  const base = /^\/[^/]/.test(url) ? globalThis.location?.href : undefined;
  const address = URL.canParse(url, base) ? new URL(url, base) : undefined;
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw fail(
      "invalid",
      "an endpoint needs an http or https URL, such as http://localhost:11434/v1",
    );
  }
  const stem = address.pathname.replace(/\/+$/, "");
  address.pathname = stem.endsWith(path) ? stem : (stem || "/v1") + path;
  return address;
}

function waitAfter(response: Response): number {
  const asked = response.headers.get("retry-after") ?? "";
  return (/^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0;
}

function reasonIn(text: string, key?: string): string {
  let reason = text;
  try {
    const { error } = JSON.parse(text);
    reason = String(error?.message ?? error ?? text);
  } catch {
    // It isn't JSON.
  }
  return (key ? reason.replaceAll(key, "(the key)") : reason).slice(0, 200);
}

async function post(
  to: Endpoint,
  url: URL,
  body: object,
  given?: AbortSignal,
): Promise<JsonObject> {
  const { key, model, timeout = 30_000 } = to;
  const authorization: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  const fields = Object.entries({ model, ...body, ...to.fields });
  const sent = JSON.stringify(Object.fromEntries(fields.filter(([, value]) => value !== null)));
  for (let attempt = 1; ; attempt++) {
    const late = AbortSignal.timeout(timeout);
    let [failure, wait] = ["", FIRST_WAIT * 2 ** (attempt - 1)];
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...authorization, ...to.headers },
        body: sent,
        redirect: "manual",
        signal: given ? AbortSignal.any([given, late]) : late,
      });
      const text = await response.text();
      if (response.ok) return JSON.parse(text) ?? {};
      failure = `answered ${response.status}: ${reasonIn(text, key)}`;
      const passing = [408, 429].includes(response.status) || response.status >= 500;
      wait = passing ? Math.max(wait, waitAfter(response)) : Number.POSITIVE_INFINITY;
    } catch (error) {
      given?.throwIfAborted();
      failure = late.aborted ? `didn't answer within ${timeout} ms` : `failed: ${messageOf(error)}`;
    }
    if (attempt === ATTEMPTS || wait > MAX_WAIT) throw fail("endpoint", `the endpoint ${failure}`);
    await unlessAborted(new Promise((resolve) => setTimeout(resolve, wait)), given);
  }
}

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
  if (!message) throw fail("endpoint", "the endpoint's answer is not a chat completion");
  const { role: _, content: parts, tool_calls: toolCalls, ...extra } = message;
  const content = textOf(parts);
  // Some servers give no reason.
  const end = reason || (limit > 0 && usage?.completion_tokens >= limit ? "length" : "stop");
  const truncated = end === "length" || end === "content_filter";
  // A token is at least a byte, so a shorter text means that tokens went to reasoning that isn't shown.
  const reasoned =
    new TextEncoder().encode(content).length < limit ||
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
      const said = error instanceof ToolsiftError ? error.message : "";
      const refuses = (field: string): boolean =>
        said.includes("answered 400: ") && said.includes(field) && !isSet(field);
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
    if (!Array.isArray(data)) throw fail("endpoint", "the endpoint's answer has no embeddings");
    return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  };
}
