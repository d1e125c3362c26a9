// Builds the playground's page, styles, scripts and samples into playground/site, where they are committed.
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { build, type Plugin } from "esbuild";
import { parse } from "yaml";
import { noticeOf, WORKBOOK_NOTICE } from "./notices.ts";
import { MOUNTED, PRECISE, SITE } from "./site.ts";
import { bundleYamlParser, YAML_PARSER } from "./yaml-parser.ts";

const read = (name: string): string => readFileSync(`../catalogs/${name}`, "utf8");

function sourceOf(path: string): { label: string | undefined; data: unknown } {
  const data = /\.(json|yaml)$/.test(path) ? parse(read(path)) : read(path);
  return { label: path.split("/").pop(), data };
}

const samples = {
  catalog: readdirSync("../catalogs/workplace").map((name) => sourceOf(`workplace/${name}`)),
  corpus: ["trails.csv", "places.jsonl"].map(sourceOf),
  examples: read("workplace.examples.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line)),
};
rmSync(SITE, { recursive: true, force: true });
mkdirSync(SITE);
writeFileSync(`${SITE}/samples.json`, JSON.stringify(samples));

const htmlOf = (path: string): string =>
  readFileSync(`playground/${path}`, "utf8").replace(/<!-- include (\S+) -->/g, (_, part) =>
    htmlOf(part),
  );
writeFileSync(`${SITE}/index.html`, htmlOf("index.html"));
copyFileSync("playground/icon.svg", `${SITE}/icon.svg`);

const shared = { bundle: true, minify: true, target: "es2022", outdir: SITE } as const;
await bundleYamlParser(SITE);

// The readers that few visits need are files of their own. Their names are fixed, where chunks' would vary by machine.
const lazy: Plugin = {
  name: "lazy readers",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(workbook|pages)\.ts$/ }, ({ path }) => ({
      path: path.replace(/ts$/, "js"),
      external: true,
    })),
};
for (const [entry, notice] of Object.entries({
  "playground/playground.ts": noticeOf("idb-keyval"),
  "playground/pages.ts": noticeOf("marked", "smol-toml"),
  "src/workbook.ts": WORKBOOK_NOTICE,
})) {
  await build({
    ...shared,
    entryPoints: [entry],
    format: "esm",
    external: [YAML_PARSER],
    plugins: [lazy],
    define: { PRECISE_BYTES: `${statSync(PRECISE).size}` },
    banner: { js: notice },
  });
}
await build({ ...shared, entryPoints: ["playground/playground.css"] });
await build({ ...shared, entryPoints: ["src/worker.ts"] });

const own = readdirSync(SITE).filter((name) => name !== "index.html");
const FILES = JSON.stringify(["./", ...own, ...Object.keys(MOUNTED)]);
await build({ ...shared, entryPoints: ["playground/offline.ts"], define: { FILES } });
