// Gives earlier turns a say in a query's vector, for an index whose model is a callback.
import { embedAll } from "./embedding.ts";
import type { Embedder, LongWork, Turns } from "./types.ts";

// The engine reads about as much, and gives it this weight, with an encoder that wasn't trained on conversations.
const TAIL_LENGTH = 240;
const WEIGHT = 0.6;

const lengthOf = (vector: number[]): number => Math.hypot(...vector) || 1;

/** Embeds each query, with the end of what was said before it. */
export async function embedRequests(
  embed: Embedder,
  requests: { query: string; context?: Turns }[],
  work: LongWork,
): Promise<number[][]> {
  const tails = requests.map(({ context }) =>
    [...[context ?? []].flat().join(" ").trim()].slice(-TAIL_LENGTH).join(""),
  );
  const texts = [...requests.map(({ query }) => query), ...tails.filter(Boolean)];
  const vectors = await embedAll(embed, texts, "query", work);
  const ofTails = vectors.splice(requests.length);
  return vectors.map((vector, i) => {
    const earlier = tails[i] ? ofTails.shift() : undefined;
    if (!earlier) return vector;
    const weight = (WEIGHT * lengthOf(vector)) / lengthOf(earlier);
    return vector.map((value, j) => value + weight * (earlier[j] ?? 0));
  });
}
