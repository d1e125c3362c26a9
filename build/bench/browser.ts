// The npm package in Chromium: its speed beside the peers.
import { buildSync } from "esbuild";
import { launch } from "../../web/scripts/chromium.ts";
import { filesIn, serve } from "../../web/scripts/site.ts";
import { inRepository } from "./command.ts";
import { examplesOf, speedTools } from "./data.ts";
import type { Inputs } from "./page.ts";
import { publish, table } from "./report.ts";
import { embed, withVectors } from "./vectors.ts";

const QUERIES = 200;
const browser = await launch("--js-flags=--expose-gc");

const plain = await serve((request, response) => {
  if (request.url === "/") response.writeHead(200, { "content-type": "text/html" }).end();
  else filesIn(inRepository("web/dist"))(request, response);
});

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
await page.goto(plain.url);
await page.addScriptTag({ content: bundle.outputFiles[0]?.text });
await page.route("**/inputs", (route) => route.fulfill({ json: inputs }));
const rows: string[][] = await page.evaluate(
  '(async () => bench.contests(await import("./browser.js"), await (await fetch("inputs")).json()))()',
);
const header = ["Job", "Peer", "Toolsift", "The peer", "Ratio"];
publish("browser", `${table(header, rows)}\n\nChromium ${browser.version()}.`);
await browser.close();
plain.close();
