import type { Connection } from "./connection.ts";
import { fail, ToolsiftError } from "./errors.ts";
import { type File, type Files, isBytes } from "./files.ts";
import type { Bytes, Data, LongWork, Source } from "./types.ts";
import { yamlToJson } from "./yaml.ts";

/** One catalog or corpus, or several as files or labelled sources. */
export type Sources = Data | Source | (Source | Bytes)[];

/** @internal */
export interface Loaded {
  /** As the protocol takes it. */
  described: Omit<Source, "data">;
  file: File;
}

const SOURCE_KEYS = new Set(["label", "data", "path", "kind", "types", "vectors"]);
// The index keeps 8 bits of each value, so these few digits lose nothing, and keep the JSON small.
const VECTOR_LEVELS = 4000;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** A source has a catalog or a file as its data, where a document would have a plain value. */
const holdsData = (value: unknown): value is Source =>
  isObject(value) &&
  "data" in value &&
  ("label" in value
    ? Object.keys(value).every((key) => SOURCE_KEYS.has(key)) || isCatalog(value.data)
    : isCatalog(value.data) && !("id" in value));

const isCatalog = (data: unknown): boolean =>
  isBytes(data) ||
  (Array.isArray(data) &&
    data.length > 0 &&
    data.every((tool) => isObject(tool) && "name" in tool && "description" in tool));

function labelOf(data: Data, otherwise: string): string {
  if (data instanceof URL) return data.pathname.split("/").pop() || otherwise;
  return data instanceof Blob && "name" in data ? String(data.name) : otherwise;
}

function pathOf(data: Data): string | undefined {
  if (data instanceof URL && data.pathname.startsWith("/")) {
    return data.host + data.pathname.replace(/(%[\da-f]{2})+/gi, percentDecoded);
  }
  return (data instanceof Blob && (data as globalThis.File).webkitRelativePath) || undefined;
}

// Unlike decodeURIComponent, this takes bytes that aren't UTF-8.
const percentDecoded = (text: string): string => new URLSearchParams(`a=${text}`).get("a") ?? text;

/** @internal */
export function refusePath(data: unknown): void {
  if (typeof data === "string" && /^(https?:\/\/\S+|[^\s{[,;]+\.\w+)$/.test(data)) {
    throw fail(
      "invalid",
      `a string is a file's text; to load ${data.slice(0, 80)}, give a URL object`,
    );
  }
}

/**
 * @internal A list of catalogs is read as the pages of one source, where ids can collide and a bare
 * list is not a page. If the engine refuses a line of that source, this says how to keep them apart.
 */
export function withAdvice(error: unknown, sources: Sources): unknown {
  const isList = (item: unknown) => Array.isArray(item) || (isObject(item) && "tools" in item);
  const wasMerged = Array.isArray(sources) && sources.some(isList);
  const isBadRecord = error instanceof ToolsiftError && error.code === "invalid" && error.line;
  if (!wasMerged || !isBadRecord) return error;
  const advice = "to keep catalogs apart, give them as labelled sources: [{ label, data }, ...]";
  error.message += `; ${advice}`;
  return error;
}

/** @internal */
export function checked(sources: Source[]): Source[] {
  for (const source of Array.isArray(sources) ? sources : [undefined]) {
    const stray = isObject(source)
      ? Object.keys(source).find((key) => !SOURCE_KEYS.has(key))
      : undefined;
    if (stray || typeof source?.label !== "string" || source.data === undefined) {
      throw fail(
        "invalid",
        `expected a list of sources, each { label, data }${stray ? `, and found "${stray}"` : ""}`,
      );
    }
    refusePath(source.data);
  }
  return sources;
}

/** @internal */
export function listOf(sources: Sources): Source[] {
  if (sources === undefined || sources === null) throw fail("invalid", "no source was given");
  const list: unknown[] = Array.isArray(sources) ? sources : [sources];
  for (const item of list) refusePath(item);
  if (list.length > 0 && !list.some((item) => isBytes(item) || holdsData(item))) {
    return [{ label: "default", data: sources }];
  }
  const unnamed = (place: number): string => (list.length > 1 ? `source ${place + 1}` : "default");
  return checked(
    list.map((item, place) =>
      isBytes(item) ? { label: labelOf(item, unnamed(place)), data: item } : (item as Source),
    ),
  );
}

/** Puts the sheets of each workbook in its place. Their reader is loaded only for a zip file. */
async function withSheets(loaded: Loaded[]): Promise<Loaded[]> {
  const expanded = loaded.map(async (source) => {
    const { described, file } = source;
    if (String.fromCharCode(...file.subarray(0, 4)) !== "PK\x03\x04") return source;
    const sheets = await (await import("./workbook.ts")).sheetsOf(described.label, file);
    return (
      sheets?.map(({ label, file }) => ({
        described: { ...described, label, path: undefined },
        file,
      })) ?? source
    );
  });
  return (await Promise.all(expanded)).flat();
}

/** @internal */
export function compact(vector: ArrayLike<number>): number[] {
  const values = Array.from(vector);
  const peak = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (!Number.isFinite(peak) || values.length === 0)
    throw fail("invalid", "a vector must be an array of finite numbers");
  return values.map((value) => Math.round((value / (peak || 1)) * VECTOR_LEVELS));
}

/** @internal */
export function load(files: Files, sources: Source[], work: LongWork): Promise<Loaded[]> {
  return Promise.all(
    sources.map(async ({ data, vectors, ...rest }) => ({
      described: {
        ...rest,
        path: rest.path ?? pathOf(data),
        vectors:
          vectors &&
          Object.fromEntries(Object.entries(vectors).map(([id, vector]) => [id, compact(vector)])),
      },
      file: await files.read(data, work),
    })),
  ).then(withSheets);
}

/** @internal Runs work that reads the sources. If the engine finds YAML, it is converted, and the work runs again. */
export async function convertingYaml<T>(
  connection: Connection,
  sources: Loaded[],
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ToolsiftError && error.code === "yaml")) throw error;
  }
  for (const source of sources) {
    const { label, path } = source.described;
    const params = { name: path ?? label };
    const { result, blob } = await connection.run<boolean>("detectYAML", params, {}, [source.file]);
    if (result) source.file = new TextEncoder().encode(await yamlToJson(label, blob));
  }
  return work();
}
