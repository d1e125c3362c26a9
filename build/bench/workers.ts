// Bundles, calls and inspects the Workers that are measured.
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { TOKEN } from "../../edge/test/hosts.js";

export const INSPECTOR_PORT = 19229;

export const bundled = (entry: string): string | undefined =>
  buildSync({ entryPoints: [entry], bundle: true, write: false, format: "esm" }).outputFiles[0]
    ?.text;

/** It is node:http and not fetch, whose own millisecond would count on both sides. */
export async function send(
  url: string,
  method: string,
  body?: string | Buffer,
  more = {},
): Promise<unknown> {
  const headers = { authorization: `Bearer ${TOKEN}`, ...more };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { method, headers }, resolve).on("error", reject).end(body),
  );
  const value = await json(response);
  if (Number(response.statusCode) >= 300) throw new Error(JSON.stringify(value));
  return value;
}

export async function inspect(worker: string) {
  const socket = new WebSocket(`ws://127.0.0.1:${INSPECTOR_PORT}/core:user:${worker}`);
  await new Promise((resolve, reject) =>
    Object.assign(socket, { onopen: resolve, onerror: reject }),
  );
  const heapBytes = (): Promise<number> =>
    new Promise((resolve) => {
      socket.onmessage = ({ data }) => {
        const { id, result } = JSON.parse(data);
        if (id) resolve(result.totalSize + result.embedderHeapUsedSize + result.backingStorageSize);
      };
      socket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
    });
  return { heapBytes, close: () => socket.close() };
}
