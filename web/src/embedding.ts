// Gets the vectors of an index whose model is a callback.
import type { Connection } from "./connection.ts";
import { fail, unlessAborted } from "./errors.ts";
import { compact, type Loaded } from "./sources.ts";
import type { Embedder, Key, LongWork } from "./types.ts";

interface Passage extends Key {
  text: string;
  /** Changes whenever the record does. */
  digest: string;
}

const BATCH = 64;

export async function embedAll(
  embed: Embedder,
  texts: string[],
  kind: "query" | "record",
  { signal, onProgress }: LongWork,
): Promise<number[][]> {
  const vectors: number[][] = [];
  while (vectors.length < texts.length) {
    onProgress?.({ stage: "embedding", done: vectors.length, total: texts.length });
    signal?.throwIfAborted();
    const batch = texts.slice(vectors.length, vectors.length + BATCH);
    const made = await unlessAborted(Promise.resolve(embed(batch, { kind, signal })), signal);
    if (made?.length !== batch.length) {
      throw fail("invalid", `the embedder gave ${made?.length} vectors for ${batch.length} texts`);
    }
    vectors.push(...made.map(compact));
  }
  return vectors;
}

/** Embeds the sources' records, except those that `current` already has unchanged. */
export async function embedSources(
  connection: Connection,
  embed: Embedder,
  sources: Loaded[],
  work: LongWork,
  current?: number,
): Promise<void> {
  const passagesOf = async (index: number): Promise<Passage[]> =>
    (await connection.run<Passage[]>("passages", { index })).result;
  const identity = ({ source, id, digest }: Passage): string =>
    JSON.stringify([source, id, digest]);
  const known = new Set(current ? (await passagesOf(current)).map(identity) : []);
  // They are read together, since some may be parts of one OpenAPI document.
  const draft = {
    dropVectors: true,
    sources: sources.map(({ described }) => ({ ...described, vectors: undefined })),
  };
  const files = sources.map(({ file }) => file);
  const { handle } = (await connection.run<{ handle: number }>("build", draft, work, files)).result;
  const passages = await passagesOf(handle).finally(() => connection.close(handle));
  const changed = passages.filter((passage) => !known.has(identity(passage)));
  for (const { described } of sources) {
    const wanted = changed.filter(
      ({ source, id }) => source === described.label && !Object.hasOwn(described.vectors ?? {}, id),
    );
    const texts = wanted.map(({ text }) => text);
    const vectors = await embedAll(embed, texts, "record", work);
    const made = Object.fromEntries(wanted.map(({ id }, i) => [id, vectors[i] ?? []]));
    described.vectors = { ...described.vectors, ...made };
  }
}
