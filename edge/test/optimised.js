// Runs the Worker on workerd with V8 flags, which Miniflare can't pass. Its optimiser then takes on a function after
// a few calls, and not after the tens of thousands that only a long load brings.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { inRepository, modulesOf, scratch, TOKEN, wrangler } from "./hosts.js";

const V8_FLAGS = [
  "--no-maglev",
  "--no-concurrent-recompilation",
  "--no-lazy-feedback-allocation",
  "--invocation-count-for-turbofan=2",
];

// Bare workerd has no R2. This bucket keeps only versions and sizes, and logs a call that runs in another's request.
const front = `import worker from "./entry.js";
  const objects = new Map();
  export default {
    fetch(request, env, ctx) {
      // workerd lets only the request that made an AbortController use it.
      const witness = new AbortController();
      const inOwnRequest = (name, operation) => async (...args) => {
        try {
          witness.abort();
        } catch (error) {
          console.log(JSON.stringify({ level: "ERROR", msg: name + ": " + error.message }));
        }
        await scheduler.wait(1);
        return operation(...args);
      };
      const INDEXES = {
        head: inOwnRequest("head", (key) => objects.get(key)),
        put: inOwnRequest("put", async (key, body) => {
          const { byteLength } = await new Response(body).arrayBuffer();
          return objects.set(key, { etag: crypto.randomUUID(), size: byteLength }).get(key);
        }),
      };
      return worker.fetch(request, { ...env, INDEXES }, ctx);
    },
  };`;

function writeConfig() {
  const path = scratch("config.capnp");
  const fields = { ESModule: "esModule", CompiledWasm: "wasm", Data: "data" };
  const modules = [{ type: "ESModule", path: "front.js", contents: front }, ...modulesOf({})];
  for (const module of modules) writeFileSync(join(dirname(path), module.path), module.contents);
  const listed = modules.map((m) => `(name = "${m.path}", ${fields[m.type]} = embed "${m.path}")`);
  writeFileSync(
    path,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      v8Flags = ${JSON.stringify(V8_FLAGS)},
      sockets = [(name = "http", address = "127.0.0.1:0", service = "toolsift")],
      services = [(name = "toolsift", worker = (
        modules = [${listed}],
        compatibilityDate = "${wrangler.compatibility_date}",
        compatibilityFlags = ${JSON.stringify(wrangler.compatibility_flags)},
        bindings = [(name = "TOOLSIFT_TOKEN", text = "${TOKEN}")],
      ))],
    );`,
  );
  return path;
}

export async function optimisedWorkerd() {
  const command = inRepository("edge/node_modules/.bin/workerd");
  const child = spawn(command, ["serve", writeConfig(), "--control-fd=3"], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [errors, exited] = [[], once(child, "exit")];
  const failed = new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr])
      createInterface(stream).on("line", (line) => {
        if (!line.includes('"level":"INFO"')) resolve(errors.push(line));
      });
  });
  const { port } = await new Promise((resolve, reject) => {
    exited.then(() => reject(new Error(errors.join("\n"))));
    createInterface(child.stdio[3]).once("line", (line) => resolve(JSON.parse(line)));
  });
  const stop = () => {
    child.kill("SIGKILL");
    return exited;
  };
  return { url: `http://127.0.0.1:${port}`, errors, failed, stop };
}
