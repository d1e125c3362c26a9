import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch } from "../scripts/chromium.ts";
import { filesIn, serve } from "../scripts/site.ts";
import { holdingModel, inRepository, tool } from "./helpers.js";

const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const tools = [tool("send_email", "Send an email"), tool("book_flight", "Book a plane ticket")];
const browser = await launch(
  "--enable-features=WebMCP",
  "--enable-experimental-web-platform-features",
);
after(() => browser.close());

/** Opens a page beside dist/, with the package as the global Toolsift. */
async function pageWith(t, { policy = STRICT, classic = false, missing, more, holds } = {}) {
  const dist = filesIn(inRepository("web/dist"), { "content-security-policy": policy });
  const held = holdingModel(dist);
  const files = holds ? held.serving : dist;
  const fetched = [];
  const own = {
    "/": [
      "text/html",
      classic
        ? '<script src="toolsift.global.js"></script>'
        : '<script type="module" src="main.js"></script>',
    ],
    "/main.js": [
      "text/javascript",
      'import * as all from "./browser.js"; globalThis.Toolsift = all;',
    ],
    ...more,
  };
  const served = await serve((request, response) => {
    fetched.push(request.url);
    if (request.url === missing) return response.writeHead(404).end();
    const [type, body] = own[request.url] ?? [];
    return body
      ? response
          .writeHead(200, { "content-type": type, "content-security-policy": policy })
          .end(body)
      : files(request, response);
  });
  const page = await browser.newPage();
  t.after(() => page.close().then(served.close));
  await page.goto(served.url);
  return {
    page,
    fetched,
    held,
    models: () => fetched.filter((url) => url.includes("siftmodel")).length,
  };
}

const bestOf = async ([tools, start, build]) => {
  try {
    const index = await (await Toolsift.start(start)).build(tools, build);
    return (await index.search("a plane to Paris")).hits[0].id;
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
};

test("a script tag of either kind searches under a strict CSP, and keywords fetch no model", async (t) => {
  for (const classic of [false, true]) {
    const { page, models } = await pageWith(t, { classic });
    assert.equal(await page.evaluate(bestOf, [tools, {}, { model: "none" }]), "book_flight");
    assert.equal(models(), 0);
    assert.equal(await page.evaluate(bestOf, [tools, { worker: true }, {}]), "book_flight");
    assert.equal(models(), 1);
  }
});

test("keywordsFirst answers while the model is held back, when building, from the cache and from a file", async (t) => {
  const { page, held } = await pageWith(t, { holds: true });
  const ways = {
    building: (tools) => engine.build(tools, { keywordsFirst: true, cache: "tools" }),
    cached: (tools) => engine.build(tools, { keywordsFirst: true, cache: "tools" }),
    file: async () => engine.open(await index.save(), { keywordsFirst: true }),
  };
  const search = () => index.search("a plane to Paris");
  const results = [];
  for (const [way, make] of Object.entries(ways)) {
    await page.evaluate(async (worker) => {
      globalThis.engine = await Toolsift.start({ worker });
    }, way !== "cached");
    const handle = await page.evaluateHandle(make, tools);
    const dims = await handle.evaluate(
      (index) => Object.assign(globalThis, { index }).index.info.dims,
    );
    assert.equal(dims > 0, way !== "building");
    const { hits, mode, provisional } = await page.evaluate(search);
    assert.deepEqual([hits[0].id, mode, !!provisional], ["book_flight", "keyword", true]);
    await Promise.all([page.evaluate(() => index.ready()), held.send()]);
    results.push(await page.evaluate(search));
  }
  const usual = await page.evaluate(
    async (tools) => (await engine.build(tools)).search("a plane to Paris"),
    tools,
  );
  assert.deepEqual(results, [usual, usual, usual]);
});

test("the parser's weights are fetched by the first question, and again if that fails", async (t) => {
  const count = () => index.ask("total price").then(({ answer }) => answer, String);
  for (const classic of [false, true]) {
    const { page, fetched } = await pageWith(t, { classic });
    const fetches = () => fetched.filter((url) => url === "/parser.bin").length;
    await page.evaluate(async () => {
      const engine = await Toolsift.start({ worker: true });
      globalThis.index = await engine.build("name,price\nbolt,2\nnut,1", { model: "none" });
      await index.search("bolt");
    });
    assert.equal(fetches(), 0);
    await page.route("**/parser.bin", (route) => route.fulfill({ status: 503 }), { times: 1 });
    assert.match(await page.evaluate(count), /parser.bin can't be loaded.*503/);
    assert.deepEqual(await Promise.all([page.evaluate(count), page.evaluate(count)]), [3, 3]);
    assert.equal(fetches(), 1);
  }
});

test("precise is found beside fast, or the error says where to put it", async (t) => {
  const file = readFileSync(inRepository("core/precisemodel/precise.siftmodel"));
  const more = { "/precise.siftmodel.bin": ["application/octet-stream", file] };
  const asking = [tools, { worker: true }, { model: "precise" }];
  for (const classic of [false, true]) {
    const served = await pageWith(t, { classic, more });
    assert.equal(await served.page.evaluate(bestOf, asking), "book_flight");
    const { page } = await pageWith(t, { classic });
    const advice = /^load: .*toolsift model precise -o .* at http:\S+\d\/precise.siftmodel.bin/;
    assert.match(await page.evaluate(bestOf, asking), advice);
  }
});

test("an index of an earlier fast model opens with what it was taught", async (t) => {
  const file = readFileSync(inRepository("core/testdata/v1/tools.sift"));
  const { page } = await pageWith(t, { more: { "/old.sift": ["application/octet-stream", file] } });
  const found = await page.evaluate(async () => {
    const index = await (await Toolsift.start({ worker: true, cache: true })).open("old.sift");
    return [(await index.search("do the blue form")).hits[0].id, index.info.policy.examples];
  });
  assert.deepEqual(found, ["send_receipt", 4]);
});

test("a CSP or a missing file is a clear error", async (t) => {
  for (const [options, message] of [
    [{ policy: "default-src 'self'" }, /^load: .*add 'wasm-unsafe-eval'/],
    [{ policy: `${STRICT}; worker-src 'none'` }, /^load: .*Web Worker/],
    [{ missing: "/worker.js" }, /^load: .*Web Worker/],
    [{ missing: "/fast.siftmodel.bin" }, /^load: .*siftmodel.*404/],
  ]) {
    const { page } = await pageWith(t, options);
    assert.match(await page.evaluate(bestOf, [tools, { worker: true }, {}]), message);
  }
});

test("in a Web Worker the page never runs the module, and callbacks and signals still work", async (t) => {
  const { page } = await pageWith(t);
  const outcome = await page.evaluate(async () => {
    WebAssembly.instantiate = () => Promise.reject(new Error("on the page's thread"));
    const engine = await Toolsift.start({ worker: true });
    const rows = `id,text,n\n${Array.from({ length: 9000 }, (_, i) => `d${i},row ${i},${i}`).join("\n")}`;
    const stop = new AbortController();
    const cancelled = await engine
      .build(rows, { signal: stop.signal, onProgress: () => stop.abort() })
      .catch((error) => error.name);
    const index = await engine.open(await (await engine.build(rows)).save());
    const { answer } = await index.ask("how many?", { llm: async () => '{"answer":7}' });
    const pending = index.search("row").catch((error) => error.code);
    engine.dispose();
    return [cancelled, answer, await pending];
  });
  assert.deepEqual(outcome, ["AbortError", 7, "disposed"]);
});

test("the cache spares downloads and builds, and is survived when stale, corrupt or full", async (t) => {
  const { page, models } = await pageWith(t);
  const run = (tools) =>
    page.evaluate(async (tools) => {
      let built = false;
      const onProgress = ({ stage }) => {
        built ||= stage !== "downloading";
      };
      const index = await (await Toolsift.start({ cache: true })).build(tools, {
        cache: "mine",
        onProgress,
      });
      return [built, (await index.search("email")).hits[0].id];
    }, tools);
  assert.deepEqual(
    [await run(tools), await run(tools), models()],
    [[true, "send_email"], [false, "send_email"], 1],
  );
  assert.deepEqual(await run([tool("mail", "Send an email")]), [true, "mail"]);

  await page.evaluate(async () => {
    const cache = await caches.open("toolsift");
    for (const key of await cache.keys()) {
      const kept = await cache.match(key);
      await cache.put(key, new Response((await kept.arrayBuffer()).slice(0, 200), kept));
    }
  });
  assert.deepEqual([await run([tool("mail", "Send an email")]), models()], [[true, "mail"], 2]);

  await page.evaluate(() => Toolsift.clearCache());
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", {
    origin: new URL(page.url()).origin,
    quotaSize: 1,
  });
  assert.deepEqual(
    [await run(tools), await run(tools), models()],
    [[true, "send_email"], [true, "send_email"], 4],
  );
});

test("WebMCP: the page's tools are followed, and can be searched by the browser's agent", async (t) => {
  const { page } = await pageWith(t);
  const outcome = await page.evaluate(async (tools) => {
    const { followWebMcp } = await import("/adapters/webmcp.js");
    const context = document.modelContext;
    const register = (tool) => context.registerTool({ ...tool, execute: async () => "done" });
    await register(tools[0]);
    const index = await Toolsift.build([]);
    const live = await followWebMcp(index, { k: 1 });
    await register(tools[1]);
    while (index.info.tools < 2) await new Promise((resolve) => setTimeout(resolve, 10));
    const search = (await context.getTools()).find(({ name }) => name === "search_tools");
    const found = JSON.parse(await context.executeTool(search, { query: "a plane to Paris" }));
    live.stop();
    return [found.tools.map(({ name }) => name), (await context.getTools()).length];
  }, tools);
  assert.deepEqual(outcome, [["book_flight"], 2]);
});
