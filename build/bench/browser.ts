// The npm package in Chromium: its speed beside the peers, and what a first result costs.
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { launch } from "../../web/scripts/chromium.ts";
import { filesIn, SITE, serve } from "../../web/scripts/site.ts";
import { inRepository } from "./command.ts";
import { examplesOf, speedTools } from "./data.ts";
import type { Inputs } from "./page.ts";
import { median } from "./race.ts";
import { publish, table } from "./report.ts";
import { embed, withVectors } from "./vectors.ts";

const QUERIES = 200;
const LOADS = 5;
const browser = await launch("--js-flags=--expose-gc");

let sent = 0;
const zipped = new Map<number, Buffer>();
function gzip(file: Buffer): Buffer {
  const body = zipped.get(file.length) ?? gzipSync(file);
  zipped.set(file.length, body);
  sent += body.length;
  return body;
}

const encoding = { "content-encoding": "gzip" };
const dist = filesIn(inRepository("web/dist"), encoding, gzip);
const catalog = filesIn(inRepository("catalogs/workplace"), encoding, gzip);
const pageOf = (model: string): string => `<script type="module">
  import { build } from "./browser.js";
  const index = await build(new URL("mail.json", location.href), { model: "${model}" });
  const { hits } = await index.search("forward an email");
  document.body.innerHTML = '<ol id="hits"><li>' + hits[0].name;
</script>`;
const plain = await serve((request, response) => {
  const model = /^\/(none|fast)$/.exec(request.url ?? "")?.[1];
  if (model) response.writeHead(200, { "content-type": "text/html" }).end(pageOf(model));
  else (request.url === "/mail.json" ? catalog : dist)(request, response);
});
const playground = await serve(filesIn(SITE, encoding, gzip));

/** Loads a page with an empty cache. The first load only warms the server. */
async function firstResult(name: string, url: string): Promise<string[]> {
  const times: number[] = [];
  for (let load = 0; load <= LOADS; load++) {
    const page = await browser.newPage({ serviceWorkers: "block" });
    sent = 0;
    await page.goto(url, { waitUntil: "commit" });
    const shown = await page.waitForFunction(
      () => document.querySelector("#hits li") && performance.now(),
    );
    times.push(Number(await shown.jsonValue()));
    await page.close();
  }
  return [name, `${(sent / 1e6).toFixed(2)} MB`, `${median(times.slice(1)).toFixed(0)} ms`];
}

publish(
  "first-result",
  table(
    ["Page", "Transferred", "To the first result"],
    [
      await firstResult("A script tag, keywords only", `${plain.url}none`),
      await firstResult("A script tag, with `fast`", `${plain.url}fast`),
      await firstResult("The playground", playground.url),
    ],
  ),
);

const tools = speedTools();
const queries = examplesOf("toolbench", "test")
  .slice(0, QUERIES)
  .map(({ query }) => query);
const inputs: Inputs = { tools, rows: withVectors(tools), queries, vectors: queries.map(embed) };
const bundle = buildSync({
  entryPoints: ["page.ts"],
  bundle: true,
  write: false,
  globalName: "bench",
});

const page = await browser.newPage();
await page.goto(`${plain.url}none`);
await page.addScriptTag({ content: bundle.outputFiles[0]?.text });
await page.route("**/inputs", (route) => route.fulfill({ json: inputs }));
const rows: string[][] = await page.evaluate(
  '(async () => bench.contests(await import("./browser.js"), await (await fetch("inputs")).json()))()',
);
const header = ["Job", "Peer", "Toolsift", "The peer", "Ratio"];
publish("browser", `${table(header, rows)}\n\nChromium ${browser.version()}.`);
await browser.close();
for (const served of [plain, playground]) served.close();
