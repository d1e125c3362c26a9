// What Go can ask of a request, by await in exchange.go.
import type { Exchange } from "./exchange.ts";
import { Inflow, Outflow } from "./streams.ts";
import { chat } from "./workers-ai.ts";

function forGo({ status, headers, body }: Response): object {
  return { status, headers: [...headers], body: new Inflow(body) };
}

export const operations = {
  read: (_: Exchange, inflow: Inflow) => inflow.read(),
  cancel: (_: Exchange, inflow: Inflow) => inflow.cancel(),
  write: (_: Exchange, outflow: Outflow, bytes: number) => outflow.write(bytes),
  close: (_: Exchange, outflow: Outflow) => outflow.close(),

  stream(exchange: Exchange, bytes: number): Outflow {
    const outflow = new Outflow(bytes, (readable) => {
      exchange.reply = readable;
      return undefined;
    });
    exchange.undo.push(() => outflow.abort());
    return outflow;
  },

  head: ({ env }: Exchange, key: string) => env.INDEXES.head(key),

  async get({ env }: Exchange, key: string): Promise<object | null> {
    const object = await env.INDEXES.get(key);
    return object && { etag: object.etag, size: object.size, body: new Inflow(object.body) };
  },

  /** Closing the stream gives the object, or null if the key's version is another. */
  put(exchange: Exchange, key: string, version: string, bytes: number): Outflow {
    exchange.hadEffects = true;
    const onlyIf = version ? { etagMatches: version } : new Headers({ "if-none-match": "*" });
    const outflow = new Outflow(bytes, (body) => exchange.env.INDEXES.put(key, body, { onlyIf }));
    exchange.undo.push(() => outflow.abort());
    return outflow;
  },

  async list({ env }: Exchange): Promise<R2Object[]> {
    const objects: R2Object[] = [];
    for (let cursor: string | undefined; ; ) {
      const page = await env.INDEXES.list({ cursor });
      objects.push(...page.objects);
      if (!page.truncated) return objects;
      cursor = page.cursor;
    }
  },

  async fetch(
    exchange: Exchange,
    bytes: Uint8Array,
    url: string,
    method: string,
    headers: HeadersInit,
  ) {
    exchange.hadEffects = true;
    const stop = new AbortController();
    exchange.undo.push(() => stop.abort());
    const body = bytes.length > 0 ? bytes : null;
    return forGo(
      await fetch(url, { method, headers, body, redirect: "manual", signal: stop.signal }),
    );
  },

  async chat(exchange: Exchange, request: Uint8Array) {
    exchange.hadEffects = true;
    return forGo(await chat(exchange.env.AI, JSON.parse(new TextDecoder().decode(request))));
  },
};

export type Operation = keyof typeof operations;
