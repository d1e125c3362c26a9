import { toolsiftOn } from "./engine.ts";

export * from "./api.ts";

const locate = (place: string): URL => new URL(place, globalThis.location?.href);

// Next.js makes a file's href relative. Before version 8, Vite's dev server moves this script and leaves its files behind.
const found = (url: URL): URL =>
  locate(url.href.replace("/node_modules/.vite/deps/", "/node_modules/toolsift/dist/"));

// Bundlers recognise these `new URL` expressions, and copy the files that they name.
const fastModel = async (): Promise<URL> => found(new URL("./fast.siftmodel.bin", import.meta.url));

export const { start, build, open } = toolsiftOn({
  module: async () => found(new URL("./toolsift.wasm", import.meta.url)),
  fastModel,
  parser: async () => found(new URL("./parser.bin", import.meta.url)),
  preciseModel: async () => new URL("precise.siftmodel.bin", await fastModel()),
  worker: () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }),
  locate,
});
