// The peer from cold: it restores Orama's saved index from R2 for its first search, and then keeps it.
import { type AnyOrama, load, type RawData, search } from "@orama/orama";
import { BOOST, emptyOrama, oramaHybrid } from "./peers.ts";

interface Env {
  INDEXES: {
    put(key: string, body: unknown): Promise<unknown>;
    get(key: string): Promise<{ json(): Promise<RawData> }>;
  };
}

const K = 5;
let db: AnyOrama | undefined;

export default {
  async fetch(request: Request, { INDEXES }: Env): Promise<Response> {
    if (request.method === "PUT") return Response.json(await INDEXES.put("tools", request.body));
    const { query, vector } = await request.json();
    if (!db) {
      const saved = await (await INDEXES.get("tools")).json();
      db = emptyOrama(vector?.length ?? 1);
      load(db, saved);
    }
    if (vector) return Response.json(await oramaHybrid(db, query, vector, K));
    return Response.json(await search(db, { term: query, boost: BOOST, limit: K }));
  },
};
