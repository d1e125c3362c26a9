import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { toolsiftOn } from "./engine.ts";
import { missingPrecise } from "./precise.ts";

export * from "./api.ts";

/** A server's bundler may copy a file, or may move this script and leave the file in the package. */
function packaged(copied: URL, name: string): URL {
  const href = String(copied);
  if (href.startsWith("file:") && existsSync(fileURLToPath(href))) return new URL(href);
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const path = join(folder, "node_modules", "toolsift", "dist", name);
    if (existsSync(path) || folder === dirname(folder)) return new URL(pathToFileURL(path).href);
  }
}

const fastModel = async (): Promise<URL> =>
  packaged(new URL("./fast.siftmodel.bin", import.meta.url), "fast.siftmodel.bin");

/** Finds the file in the working folder, or in the clone that the package runs from. */
async function preciseModel(): Promise<URL> {
  const name = "precise.siftmodel";
  const dist = dirname(fileURLToPath((await fastModel()).href));
  const folders = [process.cwd(), join(dist, "..", "..", "core", "precisemodel")];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (path) return new URL(pathToFileURL(path).href);
  throw missingPrecise(name, `keep the file in ${process.cwd()}, or give its path as model`);
}

export const { start, build, open } = toolsiftOn({
  module: async () => packaged(new URL("./toolsift.wasm", import.meta.url), "toolsift.wasm"),
  fastModel,
  parser: async () => packaged(new URL("./parser.bin", import.meta.url), "parser.bin"),
  preciseModel,
  locate: (place) => new URL(/^(https?|file):/.test(place) ? place : pathToFileURL(place).href),
  readFile: (url) => readFile(fileURLToPath(url.href)),
});
