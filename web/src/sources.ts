import { fail } from "./errors.ts";
import type { File, Files } from "./files.ts";
import type { Data, LongWork, Source } from "./types.ts";

/** One catalog or corpus, or labelled sources. */
export type Sources = Data | Source | Source[];

export interface Loaded {
  /** As the protocol takes it. */
  described: Omit<Source, "data">;
  file: File;
}

const SOURCE_KEYS = new Set(["label", "data", "kind", "fields", "vectors"]);
// The index keeps 8 bits of each value, so these few digits lose nothing, and keep the JSON small.
const VECTOR_LEVELS = 4000;

const isSource = (value: unknown): value is Source =>
  typeof value === "object" &&
  value !== null &&
  "label" in value &&
  "data" in value &&
  Object.keys(value).every((key) => SOURCE_KEYS.has(key));

function labelOf(data: Data): string {
  if (data instanceof URL) return data.pathname.split("/").pop() || "default";
  return data instanceof Blob && "name" in data ? String(data.name) : "default";
}

export function listOf(sources: Sources): Source[] {
  if (sources === undefined || sources === null) throw fail("invalid", "no source was given");
  const list = Array.isArray(sources) ? sources : [sources];
  return list.every(isSource) ? list : [{ label: labelOf(sources), data: sources }];
}

export function compact(vector: ArrayLike<number>): number[] {
  const values = Array.from(vector);
  const peak = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (!Number.isFinite(peak)) throw fail("invalid", "a vector must hold finite numbers");
  return values.map((value) => Math.round((value / (peak || 1)) * VECTOR_LEVELS));
}

export function load(files: Files, sources: Source[], work: LongWork): Promise<Loaded[]> {
  return Promise.all(
    sources.map(async ({ data, vectors, ...rest }) => ({
      described: {
        ...rest,
        vectors:
          vectors &&
          Object.fromEntries(Object.entries(vectors).map(([id, vector]) => [id, compact(vector)])),
      },
      file: await files.read(data, work),
    })),
  );
}
