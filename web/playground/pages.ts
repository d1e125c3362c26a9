// Reads a page of Markdown or text as the command does. It is bundled apart, and loaded for the first page.
import { Lexer, type Token } from "marked";
import { parse as parseToml } from "smol-toml";
import { messageOf } from "../src/errors.ts";
import { exactJson, isTree, keepSpellings, parseExactly, parseQuoting } from "../src/numbers.ts";
import { yamlToJson } from "../src/yaml.ts";

type Fields = Record<string, unknown>;

const YAML_MATTER = /^(\s*?---[ \t]*\n(?:.*?\n)??)(?:---|\.\.\.)[ \t]*(?:\n|$)/s;
const TOML_MATTER = /^\s*?\+\+\+[ \t]*\n(.*?)\+\+\+[ \t]*(?:\n|$)/s;
// Only a heading of this level or a higher one can be a page's title.
const TITLE_LEVEL = 2;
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

function tomlToJson(path: string, toml: string): string {
  try {
    const fields = parseToml(toml, { integersAsBigInt: "asNeeded" });
    return JSON.stringify(fields, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  } catch (error) {
    throw new Error(`${path}: malformed TOML front matter: ${messageOf(error)}`);
  }
}

/** Returns a page's front matter as a JSON object, and the rest of it. */
async function splitMatter(path: string, page: string): Promise<[string, string]> {
  const yaml = YAML_MATTER.exec(page);
  if (yaml) {
    const json = (await yamlToJson(path, new TextEncoder().encode(yaml[1]))).trim() || "{}";
    // Prose between two rules parses as a string or a list, and is no front matter.
    return json.startsWith("{") ? [json, page.slice(yaml[0].length)] : ["{}", page];
  }
  const toml = TOML_MATTER.exec(page);
  return toml ? [tomlToJson(path, toml[1] ?? ""), page.slice(toml[0].length)] : ["{}", page];
}

const isUnseen = ({ type, raw }: Token): boolean =>
  type === "space" || (type === "html" && raw.trimStart().startsWith("<!--"));

/** The heading that a page starts with, after any HTML comments. Its inline markup stays as it is written. */
function openingHeading(page: string): string {
  const first = new Lexer({ gfm: false }).blockTokens(page).find((block) => !isUnseen(block));
  const isTitle = first?.type === "heading" && first.depth <= TITLE_LEVEL;
  return isTitle ? first.text.replaceAll("\n", " ") : "";
}

const textOf = (value: unknown): string =>
  isTree(value) ? JSON.stringify(value) : `${value ?? ""}`;

/** Returns the page as a line of JSON. */
export async function documentOf(path: string, bytes: Uint8Array): Promise<string> {
  const page = decode(bytes).replace(/\r\n?/g, "\n");
  if (page.includes("\0")) throw new Error(`${path}: the file is not text`);
  const [json, body] = await splitMatter(path, page);
  const matter = parseExactly<Fields>(json);
  // An id or a title that looks like a number keeps all its digits.
  const spelled = parseQuoting(json, () => true) as Fields;
  const title = openingHeading(body) || path.replace(/^.*\/|\.[^./]*$/g, "");
  const own = { id: path, title, text: body.trim() };
  const fields: [string, unknown][] = [];
  for (const [name, value] of Object.entries(matter)) {
    const key = name.toLowerCase();
    const isList = LIST_KEYS.includes(key) && typeof value === "string";
    if (key === "text") own.text = `${textOf(spelled[name])}\n\n${own.text}`;
    else if (key === "id" || key === "title") own[key] = textOf(spelled[name]) || own[key];
    else fields.push([name, isList ? value.split(",") : value]);
  }
  return exactJson(keepSpellings(matter, { ...Object.fromEntries(fields), ...own }));
}
