// The playground and the command against llama.cpp's server. `make test-llama` installs it and runs this.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { serve } from "../../scripts/site.ts";
import { inRepository, until } from "../helpers.js";
import { playground } from "../playground.js";

const QUESTION = "How many documents are there?";
const WITH_TOOLS = ["--chat-template-file", inRepository("web/test/llama/tools.jinja")];

/** Starts a server, and waits until its health has that status. */
async function llama(t, flags, { model = process.env.LLAMA_MODEL, health = 200 } = {}) {
  const { url, close } = await serve(() => {});
  close();
  const place = ["--host", "127.0.0.1", "--port", new URL(url).port];
  const small = ["--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--predict", "48"];
  const server = spawn(process.env.LLAMA_SERVER, ["-m", model, ...place, ...small, ...flags], {
    stdio: "ignore",
  });
  t.after(() => server.kill("SIGKILL"));
  await until(async () => {
    assert.equal(server.exitCode, null, "llama-server stopped");
    return (await fetch(`${url}health`).catch(() => {}))?.status === health;
  });
  return { url, server };
}

/** Opens Ask. The function that it gives asks with some settings, and gives the answer's text. */
async function askScreen(t, url) {
  const { page, shows } = await playground(t, { allowed: url });
  page.setDefaultTimeout(120_000);
  await page.click("#tab-ask");
  await shows("#answer .value");
  await page.click("#llm summary");
  await page.fill("#question", QUESTION);
  const ask = async ({ path = "v1", key = "" } = {}) => {
    await page.fill("#llm-url", url + path);
    await page.fill("#llm-key", key);
    const earlier = await page.$("#answer .value");
    await page.press("#question", "Enter");
    await earlier.waitForElementState("hidden");
    await shows("#answer .value");
    const text = await page.innerText("#answer");
    t.diagnostic(text.replace(/\s+/g, " "));
    return text;
  };
  return { page, ask };
}

async function askByCommand(url, key = "") {
  const files = ["trails.csv", "places.jsonl"].map((name) => inRepository(`catalogs/${name}`));
  const flags = ["--llm", url, "--llm-timeout", "2m", "--json"];
  const { stdout } = await promisify(execFile)(
    inRepository("bin/toolsift"),
    ["ask", ...files, QUESTION, ...flags],
    { env: { ...process.env, TOOLSIFT_LLM_KEY: key } },
  );
  return JSON.parse(stdout);
}

test("a model calls a tool and then answers, given the key and the path", async (t) => {
  const key = "sk-right";
  const { url } = await llama(t, [...WITH_TOOLS, "--api-key", key]);
  const { page, ask } = await askScreen(t, url);
  assert.match(await ask({ key: "sk-wrong" }), /401.*check the API key/);
  assert.match(await ask({ key, path: "api" }), /404.*usually ends in \/v1/);
  const text = await ask({ key });
  assert.match(text, /\b84\b/);
  assert.doesNotMatch(text, /without the LLM|called no tool/);
  assert.match(await page.textContent("#steps"), /aggregate/);

  assert.match((await askByCommand(url)).fallback, /401.*check the API key/);
  const { answer, fallback, steps } = await askByCommand(url, key);
  assert.deepEqual([answer, fallback, steps[0].tool], [84, undefined, "aggregate"]);
});

test("a chat template without tools", async (t) => {
  const { url } = await llama(t, []);
  const { ask } = await askScreen(t, url);
  assert.match(await ask(), /called no tool.*chat template/);
});

test("a context that is too small, and then a server that hangs", async (t) => {
  const { url, server } = await llama(t, ["--ctx-size", "256"]);
  const { page, ask } = await askScreen(t, url);
  assert.match(await ask(), /a larger context/);
  assert.match((await askByCommand(url)).fallback, /a larger context/);
  server.kill("SIGSTOP");
  await page.selectOption("#llm-timeout", "15");
  assert.match(await ask(), /didn't answer within 15 s; check that the server isn't stuck/);
});

test("a model that is still loading", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "toolsift-"));
  t.after(() => rmSync(folder, { recursive: true }));
  // A pipe that nothing writes to takes for ever to load.
  const model = join(folder, "model.gguf");
  execFileSync("mkfifo", [model]);
  const { url } = await llama(t, [], { model, health: 503 });
  const { ask } = await askScreen(t, url);
  assert.match(await ask(), /still loading/);
  assert.match((await askByCommand(url)).fallback, /still loading/);
});
