// One request to an OpenAI-compatible endpoint, with its time-out and retries.
import { explainAnswer, explainNoAnswer, explainTimeout } from "./endpoint-advice.ts";
import { fail, ToolsiftError, unlessAborted } from "./errors.ts";
import type { JsonObject } from "./types.ts";

export interface Endpoint {
  /** A base URL, such as `http://localhost:11434/v1`. */
  url: string;
  model?: string;
  /** Anyone who can read a page can read a key in it. */
  key?: string;
  headers?: Record<string, string>;
  /** Fields to add to each request, which replace the client's own. One that is null is left out. */
  fields?: JsonObject;
  /** How long to wait for an answer, in milliseconds: 30,000 by default. A time-out isn't retried. */
  timeout?: number;
}

const ATTEMPTS = 3;
const FIRST_WAIT = 500;
const MAX_WAIT = 30_000;
const SHORTEST_SECRET = 8;

export function addressOf({ url }: Endpoint, path: string): URL {
  // Only a path from the root is the page's own: a host with no scheme must not pass for one.
  const base = /^\/[^/]/.test(url) ? globalThis.location?.href : undefined;
  const address = URL.canParse(url, base) ? new URL(url, base) : undefined;
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw fail(
      "invalid",
      "an endpoint needs an http or https URL, such as http://localhost:11434/v1",
    );
  }
  if (address.username || address.password)
    throw fail(
      "invalid",
      "an endpoint's URL can't hold a user name or a password; use the API key",
    );
  const stem = address.pathname.replace(/\/+$/, "");
  address.pathname = stem.endsWith(path) ? stem : (stem || "/v1") + path;
  return address;
}

function waitAfter(response: Response): number {
  const asked = response.headers.get("retry-after") ?? "";
  return (/^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0;
}

const isPassing = (status: number): boolean =>
  status === 408 || status === 429 || (status >= 500 && status !== 501);

const pause = (milliseconds: number, signal?: AbortSignal): Promise<unknown> =>
  unlessAborted(new Promise((resolve) => setTimeout(resolve, milliseconds)), signal);

function headersOf({ key, headers }: Endpoint): Headers {
  const authorization: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  try {
    return new Headers({ "content-type": "application/json", ...authorization, ...headers });
  } catch {
    // The platform's own error quotes the value.
    throw fail("invalid", "the API key or a header has a character that HTTP can't carry");
  }
}

/** Hides the key, and whatever in the headers or the URL's query is long enough to be one. */
function withoutSecrets(text: string, { key, headers = {} }: Endpoint, url: URL): string {
  const values = [...Object.values(headers), ...url.searchParams.values()];
  const words = values.flatMap((value) => [...`${value}`.split(" "), encodeURIComponent(value)]);
  const secrets = [key?.trim(), ...words.filter(({ length }) => length >= SHORTEST_SECRET)];
  let hidden = text;
  for (const secret of secrets) if (secret) hidden = hidden.replaceAll(secret, "(the key)");
  return hidden;
}

function parsed(text: string): JsonObject | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** The server's own words for a failure, wherever its kind of server puts them. */
function reasonIn(text: string): string {
  const body = parsed(text);
  const { error, message, detail } = (Array.isArray(body) ? body[0] : body) ?? {};
  const places = [error?.message, error, message, detail];
  return (places.find((place) => typeof place === "string") ?? text).trim();
}

/** A failed request. `refusal` is the server's reason for a status of 400. */
export class EndpointError extends ToolsiftError {
  readonly #refusal: string;

  constructor(explanation: string, refusal = "") {
    super({ code: "endpoint", message: `the endpoint ${explanation}` });
    this.#refusal = refusal;
  }

  refuses(field: string): boolean {
    return this.#refusal.includes(field);
  }
}

export async function post(
  to: Endpoint,
  url: URL,
  body: object,
  given?: AbortSignal,
): Promise<JsonObject> {
  const { model, timeout = 30_000 } = to;
  const fields = Object.entries({ model, ...body, ...to.fields });
  const sent = JSON.stringify(Object.fromEntries(fields.filter(([, value]) => value !== null)));
  const request = {
    method: "POST",
    headers: headersOf(to),
    body: sent,
    redirect: "manual",
  } as const;
  for (let attempt = 1; ; attempt++) {
    const late = AbortSignal.timeout(timeout);
    const signal = given ? AbortSignal.any([given, late]) : late;
    let wait = FIRST_WAIT * 2 ** (attempt - 1);
    let response: Response;
    let text: string;
    try {
      response = await fetch(url, { ...request, signal });
      text = await response.text();
    } catch (error) {
      given?.throwIfAborted();
      // A server that is stuck or too slow would be so again.
      if (late.aborted) throw new EndpointError(explainTimeout(timeout));
      if (attempt < ATTEMPTS) {
        await pause(wait, given);
        continue;
      }
      const explanation = await unlessAborted(explainNoAnswer(url, error, given), given);
      throw new EndpointError(withoutSecrets(explanation, to, url));
    }
    const { status } = response;
    const answer = response.ok ? parsed(text) : undefined;
    if (answer && !answer.error) return answer;
    wait = Math.max(wait, waitAfter(response));
    if (!isPassing(status) || attempt === ATTEMPTS || wait > MAX_WAIT) {
      const reason = reasonIn(text);
      const explanation = explainAnswer(status, withoutSecrets(reason, to, url));
      throw new EndpointError(explanation, status === 400 ? reason : "");
    }
    await pause(wait, given);
  }
}
