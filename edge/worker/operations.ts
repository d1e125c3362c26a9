// The I/O that Go can ask a request to do. `await` in exchange.go calls these by name.
import type { RequestScope } from "./request.ts";
import { Inflow, Outflow, storedInflow } from "./streams.ts";
import { chat } from "./workers-ai.ts";

function forGo({ status, headers, body }: Response): object {
  return { status, headers: [...headers], body: new Inflow(body) };
}

export const operations = {
  read: (_: RequestScope, inflow: Inflow) => inflow.read(),
  cancel: (_: RequestScope, inflow: Inflow) => inflow.cancel(),
  write: (_: RequestScope, outflow: Outflow, bytes: number) => outflow.write(bytes),
  close: (_: RequestScope, outflow: Outflow) => outflow.close(),

  /** A timer, unlike a settled promise, lets other requests' I/O in. */
  yield: () => scheduler.wait(1),

  stream(scope: RequestScope, bytes: number): Outflow {
    const outflow = new Outflow(bytes, (readable) => {
      scope.reply = readable;
      return undefined;
    });
    scope.cleanups.push(() => outflow.abort());
    return outflow;
  },

  head: ({ env }: RequestScope, key: string) => env.INDEXES.head(key),

  async get({ env }: RequestScope, key: string): Promise<object | null> {
    const object = await env.INDEXES.get(key);
    return object && { etag: object.etag, size: object.size, body: storedInflow(object) };
  },

  /** Closing the stream gives the object, or null if the key's version is another. */
  put(scope: RequestScope, key: string, version: string, bytes: number): Outflow {
    scope.hadEffects = true;
    const onlyIf = version ? { etagMatches: version } : new Headers({ "if-none-match": "*" });
    const outflow = new Outflow(bytes, (body) => scope.env.INDEXES.put(key, body, { onlyIf }));
    scope.cleanups.push(() => outflow.abort());
    return outflow;
  },

  async list({ env }: RequestScope): Promise<R2Object[]> {
    const objects: R2Object[] = [];
    for (let cursor: string | undefined; ; ) {
      const page = await env.INDEXES.list({ cursor });
      objects.push(...page.objects);
      if (!page.truncated) return objects;
      cursor = page.cursor;
    }
  },

  async fetch(
    scope: RequestScope,
    bytes: Uint8Array,
    url: string,
    method: string,
    headers: HeadersInit,
  ) {
    scope.hadEffects = true;
    const stop = new AbortController();
    scope.cleanups.push(() => stop.abort());
    const body = bytes.length > 0 ? bytes : null;
    return forGo(
      await fetch(url, { method, headers, body, redirect: "manual", signal: stop.signal }),
    );
  },

  async chat(scope: RequestScope, request: Uint8Array) {
    scope.hadEffects = true;
    return forGo(await chat(scope.env.AI, JSON.parse(new TextDecoder().decode(request))));
  },
};

export type Operation = keyof typeof operations;
