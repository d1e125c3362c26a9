// Bundles the YAML parser as one file, so that the package needs no dependency and a page loads it only for YAML.
import { build } from "esbuild";
import { noticeOf } from "./notices.ts";

export const YAML_PARSER = "./yaml-parser.js";

export async function bundleYamlParser(outdir: string): Promise<void> {
  await build({
    entryPoints: ["src/yaml-parser.ts"],
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    banner: { js: noticeOf("yaml") },
  });
}
