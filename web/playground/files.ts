import type { Source } from "toolsift";
import { messageOf } from "../src/errors.ts";

const MAX_BYTES = 1 << 30;
const MAX_YAML_BYTES = 64 << 20;
// The engine knows JSON, tables and indexes by their content, and YAML is the host's to convert.
const YAML_START =
  /^\s*(?:#.*\s+)*(?:---|%YAML|-\s|["']?[\p{L}\p{N}$_][\p{L}\p{N}$_./-]*["']? *:\s)/u;

function textOf(bytes: Uint8Array, fatal = false): string {
  const littleEndian = bytes[0] === 0xff || bytes[1] === 0;
  const bigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  const encoding = littleEndian ? "utf-16le" : bigEndian ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 or UTF-16; save it as UTF-8");
  }
}

async function fromYaml(bytes: Uint8Array): Promise<string> {
  if (bytes.length > MAX_YAML_BYTES)
    throw new Error("YAML is limited to 64 MiB; convert it to JSON");
  const { parseAllDocuments } = await import("yaml");
  const text = textOf(bytes, true).replace(/\r\n?/g, "\n"); // the parser doesn't know a lone CR
  const documents = parseAllDocuments(text, { merge: true }).map((document) => {
    if (document.errors[0]) throw new Error(`malformed YAML: ${document.errors[0].message}`);
    return document.toJS({ maxAliasCount: 10_000 });
  });
  return documents.flatMap((value) => (value === null ? [] : JSON.stringify(value))).join("\n");
}

async function sourceOf(file: File, label: string): Promise<Source> {
  try {
    if (file.size > MAX_BYTES) throw new Error("the file is over the limit of 1 GiB");
    if (/\.(xlsx?|ods|numbers)$/i.test(label)) throw new Error("save the sheet as CSV first");
    if (/\.(mdx?|markdown)$/i.test(label))
      throw new Error("run `toolsift build` on the folder of pages, and drop in the .sift file");
    const bytes = new Uint8Array(await file.arrayBuffer());
    const isYaml =
      /\.ya?ml$/i.test(label) ||
      (!/\.[ct]sv$/i.test(label) && YAML_START.test(textOf(bytes.subarray(0, 4096))));
    return { label, data: isYaml ? await fromYaml(bytes) : bytes };
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`);
  }
}

/** Files of one name get numbered labels. */
export const sourcesOf = (files: File[]): Promise<Source[]> =>
  Promise.all(
    files.map((file, place) => {
      const earlier = files.slice(0, place).filter(({ name }) => name === file.name).length;
      return sourceOf(
        file,
        earlier ? file.name.replace(/(\.[^.]*)?$/, ` ${earlier + 1}$1`) : file.name,
      );
    }),
  );
