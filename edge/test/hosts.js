// Starts the service for real: as the command, or on workerd with local R2.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Miniflare } from "miniflare";

export const TOKEN = "the-operators-own-token";
export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const COMMAND = inRepository("bin/toolsift");

const root = mkdtempSync(join(tmpdir(), "toolsift-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
export const scratch = (name) => join(mkdtempSync(join(root, "x")), name);

// A gateway keeps its servers' tools in the user's cache, and one that another starts is told only of HOME.
process.env.HOME = dirname(scratch("home"));
for (const name of ["XDG_CACHE_HOME", "TOOLSIFT_CACHE"]) delete process.env[name];

export function written(name, content) {
  const path = scratch(name);
  writeFileSync(path, content);
  return path;
}

export function built(...sources) {
  const path = scratch("index.sift");
  execFileSync(COMMAND, ["build", ...sources, "-o", path], {
    cwd: inRepository(""),
    stdio: "pipe",
  });
  return readFileSync(path);
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return { unstructured: line };
  }
}

export async function native({ config = {}, env, index, data = scratch("data"), flags = [] } = {}) {
  const args = ["serve", "--addr", "127.0.0.1:0", "--data", data];
  args.push("--config", written("config.json", JSON.stringify(config)), ...flags);
  if (index) args.push(written("index.sift", index));
  const own = { TOOLSIFT_TOKEN: TOKEN, TOOLSIFT_CACHE: scratch("cache") };
  const child = spawn(COMMAND, args, { env: { ...process.env, ...own, ...env } });
  const [logs, exited] = [[], once(child, "exit")];
  const url = await new Promise((resolve, reject) => {
    exited.then(() => reject(new Error(JSON.stringify(logs))));
    createInterface(child.stderr).on("line", (line) => {
      logs.push(parsed(line));
      if (logs.at(-1).msg === "listening") resolve(logs.at(-1).url);
    });
  });
  const stop = (signal) => {
    child.kill(signal);
    return exited;
  };
  return { url, logs, data, stop };
}

export const wazero = (options) =>
  native({ ...options, flags: ["--runtime", "wasm", ...(options?.flags ?? [])] });

// What `wrangler deploy --dry-run` made, so that it is the deployed code that runs.
export function modulesOf(files) {
  const folder = inRepository("edge/worker/dist/bundle");
  const types = { js: "ESModule", wasm: "CompiledWasm", bin: "Data" };
  return readdirSync(folder)
    .map((path) => ({ path, type: types[path.split(".").pop()] }))
    .filter(({ type }) => type)
    .sort((a, b) => (b.type === "ESModule") - (a.type === "ESModule"))
    .map((module) => {
      const own = files[module.path.split("-").pop()];
      return { ...module, contents: own ?? readFileSync(join(folder, module.path)) };
    });
}

export const wrangler = JSON.parse(
  readFileSync(inRepository("edge/worker/wrangler.jsonc"), "utf8").replace(/^\s*\/\/.*$/gm, ""),
);

/** With `isolates`, that many copies of the Worker share one bucket. `front` is a module to run in place of its entry. */
export async function workerd({
  config = {},
  env,
  index,
  model,
  reader,
  isolates = 1,
  ai,
  front,
  storage = true,
  site,
  inspectorPort = 0,
  r2Persist = "",
} = {}) {
  const logs = [];
  const worker = (_, i) => ({
    name: `toolsift${i}`,
    modules: [
      ...(front ? [{ type: "ESModule", path: "front.js", contents: front }] : []),
      ...modulesOf({ "index.bin": index, "model.bin": model, "reader.bin": reader }),
    ],
    compatibilityDate: wrangler.compatibility_date,
    compatibilityFlags: wrangler.compatibility_flags,
    bindings: { TOOLSIFT_CONFIG: config, TOOLSIFT_TOKEN: TOKEN, ...env },
    r2Buckets: storage ? { [wrangler.r2_buckets[0].binding]: "indexes" } : {},
    serviceBindings: ai ? { AI: "ai" } : {},
    assets: site && { directory: site, routerConfig: { has_user_worker: true } },
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
  });
  const workers = Array.from({ length: isolates }, worker);
  if (ai) workers.push({ name: "ai", modules: true, script: ai, compatibilityDate: "2026-04-01" });
  const runtime = new Miniflare({
    workers,
    cf: false,
    host: "127.0.0.1",
    handleRuntimeStdio(...streams) {
      for (const stream of streams) createInterface(stream).on("line", (l) => logs.push(parsed(l)));
    },
    inspectorPort: inspectorPort || undefined,
    r2Persist: r2Persist || undefined,
  });
  const urls = [];
  for (let i = 0; i < isolates; i++)
    urls.push((await runtime.unsafeGetDirectURL(`toolsift${i}`)).origin);
  return { url: String(urls[0]), urls, logs, runtime, stop: () => runtime.dispose() };
}

/** Runs another script as the Worker is run, to compare them. */
export async function otherWorker(script, options = {}) {
  const sockets = { unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }] };
  const runtime = new Miniflare({
    script,
    modules: true,
    cf: false,
    host: "127.0.0.1",
    ...sockets,
    ...options,
  });
  return { url: (await runtime.unsafeGetDirectURL()).origin, stop: () => runtime.dispose() };
}

/** Two processes or isolates on one store. */
export const pairs = {
  async native(options) {
    const first = await native(options);
    const second = await native({ ...options, data: first.data });
    return {
      urls: [first.url, second.url],
      stop: () => Promise.all([first.stop(), second.stop()]),
    };
  },
  workerd: (options) => workerd({ ...options, isolates: 2 }),
};
