import { SCHEMA_KEYS } from "./dialects.ts";
import { fail, messageOf, ToolsiftError, unlessAborted } from "./errors.ts";
import type { Bytes, Data, JsonObject, LongWork } from "./types.ts";

export type File = Uint8Array<ArrayBuffer>;

/** @internal What differs between a browser, Node and a Cloudflare Worker. */
export interface Platform {
  module(): Promise<Bytes | WebAssembly.Module>;
  fastModel(): Promise<Bytes>;
  parser(): Promise<Bytes>;
  /** Throws if it can tell that the file is missing. */
  preciseModel(): Promise<URL>;
  /** Makes a URL of a string that names a file. */
  locate(place: string): URL;
  readFile?(url: URL): Promise<Uint8Array>;
  worker?(): Worker;
  /** The size of the largest reader that fits its memory. */
  maxReaderBytes?: number;
  /** Whether work is dropped once the request that began it has been answered. */
  endsWorkWithRequest?: boolean;
}

// Node loads its whole HTTP client when the class is first named, so that comes last.
const isResponse = (data: unknown): data is Response =>
  typeof data === "object" && data !== null && "bodyUsed" in data && data instanceof Response;

export const isBytes = (data: unknown): data is Bytes =>
  ArrayBuffer.isView(data) ||
  [ArrayBuffer, Blob, URL].some((type) => data instanceof type) ||
  isResponse(data);

/** Turns a tool's schema from Zod and its like, or from the AI SDK, into JSON Schema. */
function withJsonSchemas(this: JsonObject, key: string, value: unknown): unknown {
  if (!SCHEMA_KEYS.includes(key)) return value;
  const standard = this[key]?.["~standard"];
  if (standard && !standard.jsonSchema)
    throw new Error(`this ${standard.vendor} schema must be converted to JSON Schema`);
  return standard?.jsonSchema.input({ target: "draft-07" }) ?? this[key]?.jsonSchema ?? value;
}

const MAX_PLAIN_DEPTH = 64;

/** Whether `withJsonSchemas` would change nothing. Looking is quicker than writing JSON with a replacer. */
function isPlain(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  const mayConvert = "~standard" in value || "jsonSchema" in value || "toJSON" in value;
  if (mayConvert || depth > MAX_PLAIN_DEPTH) return false;
  return Object.values(value).every((child) => isPlain(child, depth + 1));
}

async function drain(
  response: Response,
  signal: AbortSignal,
  onChunk: (size: number) => void,
): Promise<File> {
  const chunks: File[] = [];
  const reader = response.body?.getReader();
  const read = () => reader && unlessAborted(reader.read(), signal);
  for (let next = await read(); next?.value; next = await read()) {
    chunks.push(next.value);
    onChunk(next.value.length);
  }
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** @internal Gets bytes from wherever they are, and gives up on a download that stalls. */
export class Files {
  constructor(
    readonly platform: Platform,
    readonly timeout: number,
  ) {}

  async read(data: Data, work: LongWork = {}): Promise<File> {
    if (data instanceof URL || isResponse(data)) return this.download(data, work);
    if (data instanceof Blob) return new Uint8Array(await data.arrayBuffer());
    if (data instanceof ArrayBuffer) return new Uint8Array(data);
    if (ArrayBuffer.isView(data)) {
      return new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    }
    if (data instanceof Promise) throw fail("invalid", "the data is a promise; await it first");
    try {
      const replacer = isPlain(data) ? undefined : withJsonSchemas;
      return new TextEncoder().encode(
        typeof data === "string" ? data : JSON.stringify(data, replacer),
      );
    } catch (error) {
      throw fail("invalid", `the data can't be written as JSON: ${messageOf(error)}`, error);
    }
  }

  private async download(from: URL | Response, { signal, onProgress }: LongWork): Promise<File> {
    signal?.throwIfAborted();
    const stop = new AbortController();
    const abort = (): void => stop.abort(new Error(`nothing came for ${this.timeout} ms`));
    let timer = setTimeout(abort, this.timeout);
    signal?.addEventListener("abort", abort);
    try {
      if (from instanceof URL && from.protocol === "file:" && this.platform.readFile) {
        return await this.read(await this.platform.readFile(from));
      }
      const response = from instanceof URL ? await fetch(from, { signal: stop.signal }) : from;
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      // A server of a single-page app answers any path with its page.
      if (response.headers.get("content-type")?.startsWith("text/html")) {
        throw new Error("the server answered with a web page");
      }
      const total = Number(response.headers.get("content-length"));
      let done = 0;
      return await drain(response, stop.signal, (size) => {
        clearTimeout(timer);
        timer = setTimeout(abort, this.timeout);
        done += size;
        onProgress?.({ stage: "downloading", done, total: done > total ? 0 : total });
      });
    } catch (error) {
      signal?.throwIfAborted();
      const place = from instanceof URL ? from.href : from.url || "the response";
      const why = messageOf(stop.signal.reason ?? error);
      throw fail("load", `${place.split("?")[0]} can't be loaded: ${why}`, error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  async compile(from: Bytes | string | object): Promise<WebAssembly.Module> {
    if (from instanceof WebAssembly.Module) return from;
    try {
      const place = typeof from === "string" ? this.platform.locate(from) : from;
      return await WebAssembly.compile(await this.read(place));
    } catch (error) {
      if (error instanceof ToolsiftError) throw error;
      const advice = /unsafe-eval|Content.Security|CSP/i.test(messageOf(error))
        ? "add 'wasm-unsafe-eval' to the page's script-src"
        : "it must be toolsift.wasm, on a platform with WebAssembly SIMD";
      throw fail("load", `the module can't be compiled; ${advice}: ${messageOf(error)}`, error);
    }
  }
}
