import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ANY,
  clientOf,
  formOf,
  idsOf,
  listen,
  ok,
  refused,
  tool,
  trails,
  until,
} from "./client.js";
import { built, inRepository, native, workerd, written } from "./hosts.js";

const catalog = (prefix, size) =>
  Array.from({ length: size }, (_, i) =>
    JSON.stringify(tool(`${prefix}_${i}`, `Handles case ${i}`)),
  ).join("\n");

for (const start of [native, workerd]) {
  test(`${start.name}: indexes take turns in the memory, and what can't fit is refused with advice`, async (t) => {
    // Building blocks this process, which would then miss the end of an idle connection, and use it.
    const indexOf = (name, size) => built(written("x.jsonl", catalog(name, size)));
    const bytesPerTool = indexOf("a", 500).length / 500;
    const fileOf = (name, bytes) => indexOf(name, Math.round(bytes / bytesPerTool));
    const names = ["a", "b", "c"];
    // The memory holds two of the files, but not all three.
    const [large, files] = [fileOf("a", 5e6), names.map((name) => fileOf(name, 1.4e6))];
    const host = await start({ config: { limits: { memoryBytes: 4e6, uploadBytes: 6e6 } } });
    t.after(() => host.stop());
    const api = clientOf(host.url);
    await refused(api.put("a", catalog("a", 3000)), 413, /toolsift build/);
    await refused(api.put("a", " ".repeat(1e6)), 413, /toolsift build/);
    await refused(api.put("a", new Blob([" ".repeat(1e6)]).stream()), 413, /Content-Length/);
    await refused(api.put("a", large), 413, /smaller indexes/);
    // Many times, since a refusal races with the rest of its body.
    for (let i = 0; i < 20; i++)
      await refused(api.put("a", Buffer.alloc(7e6)), 413, /limit of 6000000/);
    await refused(api.put("a", formOf([["a.sift", files[0]]])), 413, /not in a form/);
    for (const [i, name] of names.entries()) await ok(api.put(name, files[i]));
    await refused(api.put("a/sources/more", [tool("x")]), 413, /toolsift build/);
    await refused(api.put("d?model=none", files[0]), 400, /as it was built/);
    await refused(api.get("a/file", undefined, { "If-Match": '"old"' }), 412, /has changed/);
    const finds = async (name) =>
      assert.equal(
        idsOf(await ok(api.post(`${name}/search`, { query: `${name}_7` })))[0],
        `${name}_7`,
      );
    await Promise.all([...names, ...names, ...names, ...names].map(finds));
    const { used, budget } = (await ok(api.get("/v1/health"))).memory;
    assert.ok(used > budget / 2 && used <= budget, `${used}`);
  });
}

test("a Worker whose Go runs out of memory starts another, and loses nothing", async (t) => {
  const host = await workerd({ config: { limits: { memoryBytes: 4e9 } } });
  t.after(() => host.stop());
  const api = clientOf(host.url);
  // A build that holds workerd's one thread for 5 seconds makes it drop kept connections as idle.
  const fresh = { connection: "close" };
  await ok(api.put("a", [tool("kept")], fresh));
  const finds = async () =>
    assert.deepEqual(idsOf(await ok(api.post("a/search", { query: "kept" }, fresh))), ["kept"]);
  let uploading = true;
  const searching = (async () => {
    while (uploading) await finds();
  })();
  await refused(api.put("a", catalog("a", 120_000), ANY), 413, /Worker's memory.*toolsift build/);
  uploading = false;
  await searching;
  await finds();
  const { error } = host.logs.find(({ msg }) => msg === "the Go instance died");
  assert.match(error, /out of memory|cannot allocate memory/);
});

test("a Worker outlasts R2's passing errors", async (t) => {
  // Local R2 never fails, so each operation throws the codes that a header lists before it works.
  const front = `import worker from "./entry.js";
    export default {
      fetch(request, env, ctx) {
        const codes = JSON.parse(request.headers.get("r2-errors") ?? "{}");
        const failing = (name) => async (...args) => {
          const code = codes[name]?.shift();
          if (code) throw new Error(name + ": no (" + code + ")");
          return env.INDEXES[name](...args);
        };
        const INDEXES = Object.fromEntries(["head", "get", "put", "list"].map((name) => [name, failing(name)]));
        return worker.fetch(request, { ...env, INDEXES }, ctx);
      },
    };`;
  const host = await workerd({ front });
  t.after(() => host.stop());
  const api = clientOf(host.url);
  const errors = (codes) => ({ "r2-errors": JSON.stringify(codes) });
  await ok(api.put("a", [tool("a")], errors({ head: [10001], put: [10058, 10043] })));
  await Promise.all([
    ok(api.get("a/file", undefined, errors({ get: [10043] }))),
    ok(api.get("/v1/indexes", undefined, errors({ list: [10001] }))),
    refused(
      api.delete("a", undefined, errors({ put: Array(5).fill(10058) })),
      409,
      /send it again/,
    ),
  ]);
});

test("a Worker with a wrong config says so in its log, and shows none of it", async (t) => {
  const host = await workerd({ config: { tokens: [{ token: "short" }] } });
  t.after(() => host.stop());
  await refused(clientOf(host.url).get("/v1/health"), 500, /config.*log/);
  await until(() => host.logs.some(({ error }) => /at least 16/.test(error)));
});

test("Workers AI can be the LLM", async (t) => {
  // A stand-in for the paid binding, which answers as Workers AI's older models do.
  const ai = `import { WorkerEntrypoint } from "cloudflare:workers";
    export default class extends WorkerEntrypoint {
      run(model, { messages, tools }) {
        if (model !== "@cf/some/model" || tools.length !== 4) throw new Error("wrong inputs");
        for (const { function: { parameters } } of tools)
          if (!Object.values(parameters.properties).every((p) => p.type && p.description)) throw new Error("5006");
        const last = messages.at(-1);
        if (last.role !== "tool") return { response: null, tool_calls: [{ name: "aggregate", arguments: { op: "count" } }] };
        return { response: { answer: JSON.parse(last.content).count, cited: [] } };
      }
    }`;
  const host = await workerd({ ai, config: { llm: { model: "@cf/some/model" } } });
  t.after(() => host.stop());
  const api = clientOf(host.url);
  await ok(api.put("trails", trails()));
  const { answer, fallback } = await ok(
    api.post("trails/ask", { question: "how big?", llm: true }),
  );
  assert.deepEqual([answer, fallback], [84, undefined]);
});

test("Workers AI is asked again only after an error that may pass", async (t) => {
  // The stand-in fails with the code that is the question, and tells how often it was asked.
  const ai = `import { WorkerEntrypoint } from "cloudflare:workers";
    const calls = {};
    export default class extends WorkerEntrypoint {
      run(model, { messages }) {
        const [code] = /\\d{4}/.exec(messages.at(-1).content);
        calls[code] = (calls[code] ?? 0) + 1;
        throw new Error(code + ": call " + calls[code] + " failed");
      }
    }`;
  const host = await workerd({ ai, config: { llm: { model: "@cf/some/model" } } });
  t.after(() => host.stop());
  const api = clientOf(host.url);
  await ok(api.put("trails", trails()));
  for (const [code, calls] of Object.entries({ 5007: 1, 3036: 1, 3040: 3 })) {
    const { fallback } = await ok(api.post("trails/ask", { question: code, llm: true }));
    assert.match(fallback, new RegExp(`${code}: call ${calls} failed`));
  }
});

test("the native server answers what is under way before it stops", async (t) => {
  let reply;
  const llm = await listen(t, (_, response) => {
    reply = () => response.end(JSON.stringify({ choices: [{ message: { content: "kept" } }] }));
  });
  const host = await native({ config: { llm: { url: llm.url } } });
  const api = clientOf(host.url);
  await ok(api.put("a", [tool("kept")]));
  const searching = ok(api.post("a/search", { query: "x", llm: true }));
  await until(() => reply);
  const exited = host.stop("SIGTERM");
  await until(() => host.logs.some(({ msg }) => msg.startsWith("stopping")));
  reply();
  assert.deepEqual([idsOf(await searching), await exited], [["kept"], [0, null]]);
});

async function servesPlayground(url) {
  const page = await (await fetch(url)).text();
  assert.match(page, /playground\.js/);
  for (const [name, type] of Object.entries({
    "playground.js": /javascript/,
    "toolsift.wasm": /wasm/,
    "fast.siftmodel.bin": /octet/,
    "precise.siftmodel.bin": /octet/,
    "parser.bin": /octet/,
  })) {
    const response = await fetch(`${url}/${name}`);
    assert.ok(response.ok && (await response.arrayBuffer()).byteLength > 10_000, name);
    assert.match(response.headers.get("content-type"), type);
  }
  await refused(clientOf(url, null).get("/v1/indexes"), 401);
}

test("both hosts serve the playground beside the API", async (t) => {
  const host = await native();
  t.after(() => host.stop());
  await servesPlayground(host.url);
  const worker = await workerd({ site: inRepository("edge/worker/dist/site") });
  t.after(() => worker.stop());
  await servesPlayground((await worker.runtime.ready).origin);
});
