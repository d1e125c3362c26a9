// A static server on loopback, for the playground and for tests.
import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const inRepository = (path: string): string =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const SITE = inRepository("web/playground/site");

/** The files that the site needs from elsewhere in the repository. */
export const MOUNTED: Record<string, string> = {
  "toolsift.wasm": inRepository("wasm/toolsift.wasm"),
  "fast.siftmodel.bin": inRepository("core/fastmodel/fast.siftmodel"),
  "parser.bin": inRepository("core/internal/agent/parser/default.bin"),
};

/** The playground fetches this only if it is chosen. */
export const PRECISE = inRepository("core/precisemodel/precise.siftmodel");

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

/** Serves a folder. `encode` may compress what is sent. */
export function filesIn(
  folder: string,
  headers: Record<string, string> = {},
  encode = (file: Buffer): Buffer => file,
): RequestListener {
  const mounted: Record<string, string> =
    folder === SITE ? { ...MOUNTED, "precise.siftmodel.bin": PRECISE } : MOUNTED;
  return async (request, response) => {
    // Parsing resolves any "..", so the path stays within the folder.
    const name = new URL(`http://host${request.url}`).pathname.slice(1) || "index.html";
    try {
      const file = await readFile(
        Object.hasOwn(mounted, name) ? `${mounted[name]}` : join(folder, name),
      );
      const type = TYPES[extname(name)] ?? "application/octet-stream";
      response.setHeaders(new Map(Object.entries({ "content-type": type, ...headers })));
      response.end(encode(file));
    } catch {
      response.writeHead(404).end("Not found");
    }
  };
}

export interface Served {
  url: string;
  close(): void;
}

export async function serve(listener: RequestListener, port = 0): Promise<Served> {
  const server = createServer(listener);
  await new Promise((resolve, reject) =>
    server.once("error", reject).listen(port, "127.0.0.1", () => resolve(undefined)),
  );
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
