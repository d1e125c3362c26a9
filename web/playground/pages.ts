// Reads a page of Markdown or text as the command does. It is bundled apart, and loaded for the first page.
import { parse as parseToml } from "smol-toml";
import { messageOf } from "../src/errors.ts";
import { yamlToJson } from "../src/yaml.ts";

type Fields = Record<string, unknown>;

const YAML_MATTER = /^(\s*?---[ \t]*\n(?:.*?\n)??)(?:---|\.\.\.)[ \t]*(?:\n|$)/s;
const TOML_MATTER = /^\s*?\+\+\+[ \t]*\n(.*?)\+\+\+[ \t]*(?:\n|$)/s;
const OPENING_COMMENTS = /^(?:\s*<!--.*?-->)*\s*/s;
const HEADING = /^(?:##?[ \t]+(.+?)(?:[ \t]+#+)?|([^#\n].*)\n(?:=+|-+))[ \t]*(?:\n|$)/;
// Site generators take "a, b" for a list under these keys.
const LIST_KEYS = ["tags", "categories", "keywords", "aliases"];

function decode(bytes: Uint8Array): string {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

async function splitMatter(path: string, page: string): Promise<[Fields, string]> {
  const yaml = YAML_MATTER.exec(page);
  if (yaml) {
    const json = await yamlToJson(path, new TextEncoder().encode(yaml[1]));
    const fields = JSON.parse(json.trim() || "{}") ?? {};
    // Prose between two rules parses as a string or a list, and is no front matter.
    const isMatter = typeof fields === "object" && !Array.isArray(fields);
    return isMatter ? [fields, page.slice(yaml[0].length)] : [{}, page];
  }
  const toml = TOML_MATTER.exec(page);
  try {
    return toml ? [parseToml(toml[1] ?? ""), page.slice(toml[0].length)] : [{}, page];
  } catch (error) {
    throw new Error(`${path}: malformed TOML front matter: ${messageOf(error)}`);
  }
}

/** Returns the page as a line of JSON. */
export async function documentOf(path: string, bytes: Uint8Array): Promise<string> {
  const page = decode(bytes).replace(/\r\n?/g, "\n");
  if (page.includes("\0")) throw new Error(`${path}: the file is not text`);
  if (!page.trim()) return "";
  const [matter, body] = await splitMatter(path, page);
  const heading = HEADING.exec(body.replace(OPENING_COMMENTS, ""));
  const title = heading?.[1] ?? heading?.[2] ?? path.replace(/^.*\/|\.[^./]*$/g, "");
  const own = { id: path, title, text: body.trim() };
  const fields: [string, unknown][] = [];
  for (const [name, value] of Object.entries(matter)) {
    const key = name.toLowerCase();
    const isList = LIST_KEYS.includes(key) && typeof value === "string";
    if (key === "text") own.text = `${value ?? ""}\n\n${own.text}`;
    else if (key === "id" || key === "title") own[key] = `${value ?? ""}` || own[key];
    else fields.push([name, isList ? value.split(",") : value]);
  }
  return JSON.stringify({ ...Object.fromEntries(fields), ...own });
}
