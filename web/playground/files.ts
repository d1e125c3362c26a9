// Turns the user's files and folders into sources.
import type { Source } from "toolsift";
import { messageOf } from "../src/errors.ts";

/** A file and its path, which starts with the name of the folder that it was given in, if any. */
export interface Given {
  file: File;
  path: string;
}

export interface Input extends Source {
  data: Uint8Array;
}

const MAX_BYTES = 1 << 30;
const MARKDOWN = /\.(mdx?|markdown)$/i;
const PAGE = /\.(mdx?|markdown|txt)$/i;
const DATA = /\.(jsonl?|ndjson|ya?ml|[ct]sv|xlsx)$/i;
const OPENAPI = /\b(openapi|swagger)["']?\s*:/;
const REFERENCE_TO_FILE = /\$ref["']?\s*:\s*["']?(?!https?:)[\w.]/;

/** Whether a file or a folder within a folder is left out. Excel's lock files start with "~$". */
export const isSkipped = (name: string): boolean => /^(\.|~\$|node_modules$)/.test(name);

async function bytesOf({ file, path }: Given): Promise<Uint8Array> {
  try {
    if (file.size > MAX_BYTES) throw new Error("the file is over the limit of 1 GiB");
    if (/\.(xls|ods|numbers)$/i.test(path)) throw new Error("save it as .xlsx or CSV first");
    return new Uint8Array(await file.arrayBuffer());
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}

async function pagesOf(label: string, pages: Given[]): Promise<Input> {
  const { documentOf } = await import("./pages.ts");
  const lines: string[] = [];
  let isBlank = true;
  for (const page of pages) {
    const bytes = await bytesOf(page);
    isBlank &&= !new TextDecoder().decode(bytes).trim();
    lines.push(await documentOf(page.path.replace(/^[^/]*\//, ""), bytes));
  }
  if (isBlank) throw new Error(`There is no text in ${label}, so nothing has changed.`);
  return { label, kind: "document", data: new TextEncoder().encode(lines.join("\n")) };
}

async function holdsSplitDocument(given: Given[]): Promise<boolean> {
  for (const { file } of given.filter(({ path }) => /\.(json|ya?ml)$/i.test(path))) {
    const text = await file.text();
    if (OPENAPI.test(text) && REFERENCE_TO_FILE.test(text)) return true;
  }
  return false;
}

/** A folder is one source of pages if it has more pages than other files, unless they are about its split OpenAPI document. */
async function folderOf(name: string, given: Given[]): Promise<Input[]> {
  const visible = given.filter(({ path }) => !path.split("/").slice(1).some(isSkipped));
  visible.sort((a, b) => (a.path < b.path ? -1 : 1));
  const pages = visible.filter(({ path }) => PAGE.test(path));
  const others = visible.filter(({ path }) => DATA.test(path));
  const topmost = others.filter(({ path }) => path.split("/").length === 2);
  const isPages = pages.length > others.length && !(await holdsSplitDocument(topmost));
  if (isPages) return [await pagesOf(name, pages)];
  const inputOf = async (one: Given): Promise<Input> => {
    return { label: one.path, path: one.path, data: await bytesOf(one) };
  };
  return Promise.all(others.map(inputOf));
}

/** Files with the same name get numbered labels. */
async function looseFileOf(one: Given, place: number, all: Given[]): Promise<Input> {
  const earlier = all.slice(0, place).filter(({ path }) => path === one.path).length;
  const label = earlier ? one.path.replace(/(\.[^.]*)?$/, ` ${earlier + 1}$1`) : one.path;
  return MARKDOWN.test(label) ? pagesOf(label, [one]) : { label, data: await bytesOf(one) };
}

const topOf = ({ path }: Given): string => path.replace(/\/.*/s, "");

/** The names of the files and folders that the user chose. */
export const namesOf = (given: Given[]): string[] => [...new Set(given.map(topOf))];

export async function inputsOf(given: Given[]): Promise<Input[]> {
  const loose = given.filter(({ path }) => !path.includes("/"));
  const nested = given.filter(({ path }) => path.includes("/"));
  const within = (name: string): Given[] => nested.filter((one) => topOf(one) === name);
  const folders = namesOf(nested).map((name) => folderOf(name, within(name)));
  return (await Promise.all([...loose.map(looseFileOf), ...folders])).flat();
}
