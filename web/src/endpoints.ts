// Clients of OpenAI-compatible endpoints.
import { fail, messageOf, ToolsiftError, unlessAborted } from "./errors.ts";
import type { Embedder, JsonObject, LLM } from "./types.ts";

export interface Endpoint {
  /** A base URL, such as `http://localhost:11434/v1`. */
  url: string;
  model?: string;
  /** Anyone who can read a page can read a key in it. */
  key?: string;
  headers?: Record<string, string>;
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
  for (let attempt = 1; ; attempt++) {
    const late = AbortSignal.timeout(timeout);
    let [failure, wait] = ["", FIRST_WAIT * 2 ** (attempt - 1)];
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...authorization, ...to.headers },
        body: JSON.stringify({ model, ...body }),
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

/** An LLM over Chat Completions, with time-outs and retries that honour Retry-After. */
export function chatEndpoint(endpoint: Endpoint): LLM {
  const url = addressOf(endpoint, "/chat/completions");
  // Reasoning models refuse a temperature and max_tokens, and need far more tokens than a reply has.
  let plain = false;
  const chat: LLM = async (request, context) => {
    const { messages, temperature, maxTokens } = request;
    const tools = request.tools?.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: { name, description, parameters: inputSchema },
    }));
    const bounds = plain ? undefined : { temperature, max_tokens: maxTokens };
    try {
      const reply = await post(endpoint, url, { messages, tools, ...bounds }, context.signal);
      const { message, finish_reason: end } = reply.choices?.[0] ?? {};
      if (!message) throw fail("endpoint", "the endpoint's answer is not a chat completion");
      const content = textOf(message.content);
      const thinking = !content || content.includes("<think>");
      if (!bounds || !thinking || end !== "length") {
        const tokens = reply.usage?.total_tokens;
        return { content, toolCalls: message.tool_calls ?? undefined, tokens };
      }
    } catch (error) {
      const refused = /answered 400: .*(max_tokens|temperature)/s.test(messageOf(error));
      if (!bounds || !(error instanceof ToolsiftError && refused)) throw error;
    }
    plain = true;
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
