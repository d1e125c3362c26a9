// Sends the request that the engine built for an OpenAPI operation.
import { fail } from "./errors.ts";

/** Where the operations of an OpenAPI document are sent. */
export interface API {
  /** What the document's paths are appended to, such as `https://example.com/v1`. */
  url: string;
  headers?: Record<string, string>;
  /** By the name of a security scheme: a key, a token, or `user:password`. */
  credentials?: Record<string, string>;
}

export interface CallOptions extends API {
  /** The most of a response's body to read. The default is 100,000. */
  responseBytes?: number;
  /** Without one, a call is given up after a minute. */
  signal?: AbortSignal;
}

export interface OperationRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  /** The credentials as they are sent, to keep out of what a model or a log gets. */
  secrets?: string[];
}

export interface OperationReply {
  status: number;
  headers: Record<string, string>;
  body: string;
  truncated: boolean;
  /** Says why the body isn't whole, or why a redirect wasn't followed. */
  note?: string;
}

const MAX_REDIRECTS = 5;
const MAX_HEADER_LENGTH = 2000;
const TIMEOUT_MS = 60_000;
const REDIRECTS = [301, 302, 303, 307, 308];
// Others, such as Set-Cookie, can hold secrets.
const SHOWN_HEADERS = ["content-type", "location", "link", "retry-after", "etag"];

/** Follows redirects within the origin only, since `fetch` would take a key's header anywhere. */
async function fetchWithinOrigin(request: OperationRequest, signal: AbortSignal) {
  let { method, url, body } = request;
  const headers = new Headers({ accept: "application/json, */*;q=0.8", ...request.headers });
  for (let redirects = 0; ; redirects++) {
    const init = { method, headers, body: body || undefined, signal };
    const response = await fetch(url, { ...init, redirect: "manual" });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location || redirects === MAX_REDIRECTS) return response;
    const next = new URL(location, url);
    if (next.origin !== new URL(url).origin) return response;
    const becomesGet = response.status < 307 && method !== "GET" && method !== "HEAD";
    // After a 301 or 302 a GET's success says nothing of the change. A 303 says that it was made.
    if (becomesGet && response.status !== 303) return response;
    await response.body?.cancel();
    url = next.href;
    if (becomesGet) {
      [method, body] = ["GET", ""];
      headers.delete("content-type");
    }
  }
}

async function readUpTo(response: Response, limit: number): Promise<Uint8Array> {
  const reader = response.body?.getReader();
  const chunks: BlobPart[] = [];
  for (let length = 0; reader && length < limit; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    length += value.length;
  }
  await reader?.cancel();
  return new Uint8Array(await new Blob(chunks).slice(0, limit).arrayBuffer());
}

/** Adds each secret as the JSON encoders of PHP, .NET and Gson write base64's marks. */
const withJsonSpellings = (secrets: string[]) =>
  secrets.flatMap((secret) => [
    secret.replaceAll("/", "\\/"),
    secret.replaceAll("+", "\\u002B"),
    secret.replaceAll("=", "\\u003d"),
    secret,
  ]);

async function replyOf(response: Response, limit: number, secrets: string[]) {
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const stars = (secret: string) => "*".repeat(encoder.encode(secret).length);
  const redact = (text: string) => secrets.reduce((t, s) => t.replaceAll(s, stars(s)), text);
  // Reading past the limit finds a secret that the cut would split.
  const bytes = await readUpTo(response, limit + 1 + stars(secrets.join("")).length);
  const truncated = bytes.length > limit;
  const whole = redact(decoder.decode(bytes));
  const body = truncated ? decoder.decode(encoder.encode(whole).subarray(0, limit)) : whole;
  const reply: OperationReply = { status: response.status, headers: {}, body, truncated };
  for (const name of SHOWN_HEADERS) {
    const value = response.headers.get(name);
    if (value) reply.headers[name] = redact(value).slice(0, MAX_HEADER_LENGTH);
  }
  if (body.includes("\0")) {
    return { ...reply, body: "", truncated: true, note: "The body isn't text, so it is left out." };
  }
  if (truncated) {
    reply.note = `The body was cut at ${limit} bytes. Ask for less, as with a filter or a smaller page.`;
  } else if (response.type === "opaqueredirect") {
    reply.note = "The redirect wasn't followed, since a browser doesn't say where it leads.";
  } else if (REDIRECTS.includes(response.status) && reply.headers.location) {
    reply.note =
      "The redirect wasn't followed, since it leaves the API's origin, would turn a change into a GET, or is one of too many.";
  }
  return reply;
}

/** @internal */
export async function send(
  request: OperationRequest,
  { responseBytes = 100_000, signal }: CallOptions,
): Promise<OperationReply> {
  if (!Number.isSafeInteger(responseBytes) || responseBytes < 1)
    throw fail("invalid", "responseBytes must be a whole number above 0");
  try {
    const response = await fetchWithinOrigin(request, signal ?? AbortSignal.timeout(TIMEOUT_MS));
    return await replyOf(response, responseBytes, withJsonSpellings(request.secrets ?? []));
  } catch (error) {
    signal?.throwIfAborted();
    throw fail("endpoint", "the API can't be reached, or failed during the call", error);
  }
}
