// The tarball, installed outside the checkout as a user would, with no settings for any bundler.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import manifest from "../package.json" with { type: "json" };
import { launch } from "../scripts/chromium.ts";
import { serve } from "../scripts/site.ts";
import { inRepository, tool, until } from "./helpers.js";

const app = mkdtempSync(join(tmpdir(), "toolsift-app-"));
const quiet = {
  NEXT_TELEMETRY_DISABLED: "1",
  WRANGLER_SEND_METRICS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};
const env = {
  ...process.env,
  ...quiet,
  NODE_TEST_CONTEXT: undefined,
  PATH: `${app}/node_modules/.bin:${process.env.PATH}`,
};
const run = (line, cwd = app) =>
  execFileSync(line[0], line.slice(1), { cwd, env, encoding: "utf8", stdio: "pipe" });

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(app, path)), { recursive: true });
    writeFileSync(join(app, path), text);
  }
}

write({ "package.json": '{"private":true,"type":"module"}' });
const tarball = run(
  ["npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", app],
  inRepository("web"),
).trim();
const hosts = ["vite", "next", "react", "react-dom", "wrangler"].map(
  (name) => `${name}@${manifest.devDependencies[name]}`,
);
run(["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`, ...hosts]);
const browser = await launch();
after(() => browser.close().then(() => rmSync(app, { recursive: true, force: true })));

const tools = JSON.stringify([
  tool("send_email", "Send an email"),
  tool("book_flight", "Book a plane ticket"),
]);
// The query shares no word with its tool, so the model has to have loaded.
const best = (engine) => `(await (await ${engine}.build(${tools})).search("aircraft")).hits[0].id`;
// A question needs the parser's weights, which are a file of their own.
const total = `(await (await toolsift.build("name,price\\nbolt,2\\nnut,1")).ask("total price")).text`;
const both = `[${total}, ${best("toolsift")}, ${best("(await toolsift.start({ worker: true }))")}].join()`;
const IMPORT = 'import * as toolsift from "toolsift";';

/** Starts a server, with a free port after its arguments. */
async function started(t, ...line) {
  const probe = await serve(() => {});
  probe.close();
  const child = spawn(line[0], [...line.slice(1), new URL(probe.url).port], {
    cwd: app,
    env,
    detached: true,
    stdio: "ignore",
  });
  t.after(() => process.kill(-child.pid));
  await until(() => {
    assert.equal(child.exitCode, null, `${line[0]} exited`);
    return fetch(probe.url).then(
      () => true,
      () => false,
    );
  });
  return probe.url;
}

async function assertPageSearches(url) {
  const page = await browser.newPage();
  await page.goto(url);
  assert.equal(await page.locator("output:not(:empty)").innerText(), "3,book_flight,book_flight");
  await page.close();
}

test("Node runs the READMEs' snippets, and the package has its licence", () => {
  const packed = (name) => readFileSync(join(app, "node_modules/toolsift", name), "utf8");
  assert.match(packed("LICENSE"), /MIT/);
  const readmes = readFileSync(inRepository("README.md"), "utf8") + packed("README.md");
  const snippets = [...readmes.matchAll(/```js\n(.*?)```/gs)];
  assert.ok(snippets.length > 0);
  for (const [, code] of snippets) {
    write({ "snippet.js": code });
    const promised = [...code.matchAll(/console\.log.*\/\/ (.*)/g)].map(([, output]) => output);
    assert.deepEqual(run(["node", "snippet.js"]).trim().split("\n"), promised);
  }
});

const precise = readFileSync(inRepository("core/precisemodel/precise.siftmodel"));
const modelOf = (model) =>
  `await toolsift.build(${tools}, { model: ${model} }).then((index) => index.info.model.name, String)`;

test("precise isn't packed: Node says how to get it, and finds it in the working folder", () => {
  assert.doesNotMatch(run(["tar", "-tzf", tarball]), /precise\.siftmodel/);
  write({ "precise.js": `${IMPORT} console.log(${modelOf('"precise"')});` });
  assert.match(run(["node", "precise.js"]), /toolsift model precise -o precise.siftmodel`/);
  write({ "precise.siftmodel": precise });
  assert.equal(run(["node", "precise.js"]).trim(), "precise");
});

test("the types compile in a browser's project and in Node's", () => {
  const imports = ["ai", "anthropic", "openai", "mcp", "tools"].map(
    (name) => `export * as ${name} from "toolsift/${name}";`,
  );
  write({
    "typed.ts": `${IMPORT} export const id: string = ${best("toolsift")}; ${imports.join("")}`,
  });
  const nodeTypes = ["--typeRoots", inRepository("web/node_modules/@types"), "--types", "node"];
  for (const flags of [
    ["--module", "preserve", "--lib", "es2022,dom"],
    ["--module", "nodenext", "--lib", "es2023", ...nodeTypes],
  ]) {
    run([inRepository("web/node_modules/.bin/tsc"), "typed.ts", "--strict", "--noEmit", ...flags]);
  }
  rmSync(join(app, "typed.ts"));
});

test("Vite, in dev and built", async (t) => {
  write({
    "site/index.html": '<output></output><script type="module" src="main.js"></script>',
    "site/main.js": `${IMPORT} try { document.querySelector("output").append(${both}) } catch (error) { document.querySelector("output").append(error) }`,
  });
  run(["vite", "build", "site"]);
  for (const command of ["dev", "preview"]) {
    await assertPageSearches(
      await started(t, "vite", command, "site", "--host", "127.0.0.1", "--port"),
    );
  }
});

test("Next.js, in a client component and in a route", async (t) => {
  write({
    "app/layout.js": "export default ({ children }) => <html><body>{children}</body></html>;",
    "app/page.js": `"use client"; ${IMPORT} import { useEffect, useState } from "react";
      export default function Page() {
        const [found, set] = useState("");
        useEffect(() => { (async () => ${both})().catch(String).then(set) }, []);
        return <output>{found}</output>;
      }`,
    "app/api/route.js": `${IMPORT} export const GET = async () => new Response(${total} + ${best("toolsift")});`,
  });
  run(["next", "build"]);
  const url = await started(t, "next", "start", "--hostname", "127.0.0.1", "--port");
  await assertPageSearches(url);
  assert.equal(await (await fetch(`${url}api`)).text(), "3book_flight");
});

const wranglerFlags = [
  "--compatibility-date",
  "2026-04-01",
  "--ip",
  "127.0.0.1",
  "--inspector-port",
  "0",
  "--port",
];

test("a Cloudflare Worker, at module scope and in a request", async (t) => {
  write({
    "worker.js": `${IMPORT} const index = await toolsift.build(${tools});
      export default { fetch: async () => new Response([(await index.search("aircraft")).hits[0].id, ${best("toolsift")}, ${total}].join()) };`,
  });
  const url = await started(t, "wrangler", "dev", "worker.js", ...wranglerFlags);
  for (let request = 0; request < 2; request++)
    assert.equal(await (await fetch(url)).text(), "book_flight,book_flight,3");
});

test("precise in a Cloudflare Worker is imported as the error says, and a large reader is refused", async (t) => {
  write({
    "precise.siftmodel.bin": precise,
    "worker.js": `${IMPORT} import precise from "./precise.siftmodel.bin";
      export default { fetch: async () => Response.json([${modelOf('"precise"')}, ${modelOf("precise")},
        await (await toolsift.build("id,text\\n1,a", { model: "none" })).ask("a", { reader: new Uint8Array(25e6) }).catch(String)]) };`,
  });
  const url = await started(t, "wrangler", "dev", "worker.js", ...wranglerFlags);
  const [byName, imported, reader] = await (await fetch(url)).json();
  assert.match(reader, /doesn't fit a Worker/);
  assert.match(byName, /import precise from/);
  assert.equal(imported, "precise");
});
