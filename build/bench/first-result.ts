// What a first visit costs in Chromium, until the first result and until one that uses meaning.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { launch } from "../../web/scripts/chromium.ts";
import { filesIn, SITE, serve } from "../../web/scripts/site.ts";
import { inRepository } from "./command.ts";
import { median } from "./race.ts";
import { megabytes, publish, table } from "./report.ts";

const LOADS = 3;
const NETWORK = { offline: false, latency: 40, downloadThroughput: 10e6 / 8, uploadThroughput: -1 };
const browser = await launch();

let sent = 0;
const zipped = new Map<string, Buffer>();
function gzip(file: Buffer): Buffer {
  const key = createHash("sha1").update(file).digest("hex");
  const body = zipped.get(key) ?? gzipSync(file);
  zipped.set(key, body);
  sent += body.length;
  return body;
}

const OPTIONS: Record<string, object> = {
  "/none": { model: "none" },
  "/fast": {},
  "/keywords-first": { keywordsFirst: true },
};
// It marks its results as the playground does.
const pageOf = (options: object): string => `<script type="module">
  import { build } from "./browser.js";
  const index = await build(new URL("mail.json", location.href), ${JSON.stringify(options)});
  async function show() {
    const { hits, provisional } = await index.search("forward an email");
    document.body.innerHTML = '<p id="provisional"></p><ol id="hits"><li>' + hits[0].name;
    document.querySelector("#provisional").hidden = !provisional;
  }
  await show();
  await index.ready().then(show);
</script>`;

const encoding = { "content-encoding": "gzip" };
const dist = filesIn(inRepository("web/dist"), encoding, gzip);
const catalog = filesIn(inRepository("catalogs/workplace"), encoding, gzip);
const plain = await serve((request, response) => {
  const options = OPTIONS[request.url ?? ""];
  if (options) response.writeHead(200, { "content-type": "text/html" }).end(pageOf(options));
  else (request.url === "/mail.json" ? catalog : dist)(request, response);
});
const playground = await serve(filesIn(SITE, encoding, gzip));

/** Loads a page with an empty cache, and gives the times of its first and its final result. */
async function visit(url: string, isThrottled: boolean): Promise<number[]> {
  const page = await browser.newPage({ serviceWorkers: "block" });
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  if (isThrottled) await session.send("Network.emulateNetworkConditions", NETWORK);
  sent = 0;
  await page.goto(url, { waitUntil: "commit" });
  const times: number[] = [];
  for (const selector of ["#hits li", "#provisional[hidden]"]) {
    const shown = await page.waitForFunction(
      (selector) => document.querySelector(selector) && performance.now(),
      selector,
    );
    times.push(Number(await shown.jsonValue()));
  }
  await page.close();
  return times;
}

async function rowOf(name: string, url: string, usesMeaning = true): Promise<string[]> {
  await visit(url, false); // this warms the server
  const visits: number[][] = [];
  for (let load = 0; load < LOADS; load++) visits.push(await visit(url, true));
  const time = (stage: number): string =>
    `${(median(visits.map((times) => times[stage] ?? 0)) / 1000).toFixed(1)} s`;
  return [name, megabytes(sent), time(0), usesMeaning ? time(1) : ""];
}

publish(
  "first-result",
  table(
    ["Page", "Transferred", "To the first result", "To one that uses meaning"],
    [
      await rowOf("A script tag, keywords only", `${plain.url}none`, false),
      await rowOf("A script tag, with `fast`", `${plain.url}fast`),
      await rowOf("The same, with `keywordsFirst`", `${plain.url}keywords-first`),
      await rowOf("The playground", playground.url),
    ],
  ),
);
await browser.close();
for (const served of [plain, playground]) served.close();
