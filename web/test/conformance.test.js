import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { launch } from "../scripts/chromium.ts";
import { filesIn, serve } from "../scripts/site.ts";
import { over, transcriptOf } from "./conformance.js";
import { inRepository } from "./helpers.js";

const folder = mkdtempSync(join(tmpdir(), "toolsift-"));
const env = { ...process.env, TRANSCRIPT: join(folder, "wazero") };
execFileSync("go", ["test", "-count=1", "-run", "Conformance", "./wasm"], {
  cwd: inRepository(""),
  env,
});
const wasm = readFileSync(inRepository("wasm/toolsift.wasm"));
const files = await serve(filesIn(inRepository("")));
after(() => [files.close(), rmSync(folder, { recursive: true })]);

// A JavaScript host merges reports of progress. All else is the same, byte for byte.
const lasting = (lines) => lines.filter((line) => !/^[^{]*\{"job":\d+,"progress"/.test(line));
function assertAsWazero(lines) {
  assert.ok(lines.length > 50);
  assert.deepEqual(lasting(lines), lasting(readFileSync(env.TRANSCRIPT, "utf8").split("\n")));
}

async function bundled(contents, format) {
  const stdin = {
    contents: `import { over, transcriptOf } from "./conformance.js"; ${contents}`,
    resolveDir: inRepository("web/test"),
  };
  return (await build({ stdin, format, bundle: true, write: false, external: ["*.wasm"] }))
    .outputFiles[0].text;
}

test("Node answers as wazero does", async () => {
  assertAsWazero(await transcriptOf(await WebAssembly.compile(wasm), over(files.url)));
});

test("Chromium answers as wazero does", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${files.url}catalogs/workplace/mail.json`);
  await page.evaluate(
    await bundled(
      `globalThis.run = async () => transcriptOf(await WebAssembly.compileStreaming(fetch("/toolsift.wasm")), over("/"))`,
      "iife",
    ),
  );
  assertAsWazero(await page.evaluate("run()"));
});

test("workerd answers as wazero does", async (t) => {
  const contents = await bundled(
    `import module from "./toolsift.wasm";
    export default { fetch: async () => Response.json(await transcriptOf(module, over("${files.url}"))) }`,
    "esm",
  );
  const modules = [
    { type: "ESModule", path: "worker.js", contents },
    { type: "CompiledWasm", path: "toolsift.wasm", contents: wasm },
  ];
  const workerd = new Miniflare({
    modules,
    compatibilityDate: "2026-04-01",
    cf: false,
    host: "127.0.0.1",
  });
  t.after(() => workerd.dispose());
  assertAsWazero(await (await workerd.dispatchFetch("http://127.0.0.1/")).json());
});
