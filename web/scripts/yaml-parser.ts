// Bundles the YAML parser as one file, so that the package needs no dependency and a page loads it only for YAML.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

export const YAML_PARSER = "./yaml-parser.js";

export async function bundleYamlParser(outdir: string): Promise<void> {
  // The parser is another project's, and its licence asks for its notice.
  const notice = `/*! The yaml package:\n${readFileSync("node_modules/yaml/LICENSE", "utf8")}*/`;
  await build({
    entryPoints: ["src/yaml-parser.ts"],
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    banner: { js: notice },
  });
}
