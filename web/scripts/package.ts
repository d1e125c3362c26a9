// Builds dist/, which is what npm packs.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { WORKBOOK_NOTICE } from "./notices.ts";
import { bundleYamlParser, YAML_PARSER } from "./yaml-parser.ts";

rmSync("dist", { recursive: true, force: true });
execFileSync("node_modules/.bin/tsc", ["-p", "tsconfig.build.json"], { stdio: "inherit" });

await bundleYamlParser("dist");

// These two are classic scripts with no static imports, so that they run wherever they are copied to.
const script = { bundle: true, minify: true, format: "iife", target: "es2022" } as const;
await build({ ...script, entryPoints: ["src/worker.ts"], outfile: "dist/worker.js" });
await build({
  ...script,
  entryPoints: ["src/global.ts"],
  outfile: "dist/toolsift.global.js",
  globalName: "Toolsift",
  external: [YAML_PARSER],
  banner: { js: WORKBOOK_NOTICE },
});
// The reader of workbooks is bundled, so that the package needs no other and loads without a bundler.
await build({
  ...script,
  format: "esm",
  entryPoints: ["src/workbook.ts"],
  outfile: "dist/workbook.js",
  plugins: [
    {
      name: "one class of errors",
      setup: ({ onResolve }) =>
        onResolve({ filter: /^\.\/errors\.ts$/ }, () => ({ path: "./errors.js", external: true })),
    },
  ],
  banner: { js: WORKBOOK_NOTICE },
});

copyFileSync("../wasm/toolsift.wasm", "dist/toolsift.wasm");
// Wrangler and static hosts take a .bin file as data, with no settings.
copyFileSync("../core/fastmodel/fast.siftmodel", "dist/fast.siftmodel.bin");
copyFileSync("../core/internal/agent/parser/default.bin", "dist/parser.bin");
// npm packs a LICENSE at the top, and dist/ is also copied to sites by itself.
for (const copy of ["LICENSE", "dist/LICENSE"]) copyFileSync("../LICENSE", copy);
copyFileSync("../core/fastmodel/LICENSE", "dist/fast.siftmodel.LICENSE");
copyFileSync("../core/fastmodel/NOTICE", "dist/fast.siftmodel.NOTICE");
