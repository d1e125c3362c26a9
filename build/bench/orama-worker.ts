// The peer on workerd: Orama's hybrid search, kept loaded, behind the least HTTP that will do.
import type { AnyOrama } from "@orama/orama";
import { buildOrama, oramaHybrid, type Row } from "./peers.ts";

let db: AnyOrama;

export default {
  async fetch(request: Request): Promise<Response> {
    if (request.method === "PUT") {
      const rows: Row[] = await request.json();
      db = await buildOrama(rows, rows[0]?.embedding?.length ?? 0);
      return Response.json({});
    }
    const { query, vector } = await request.json();
    return Response.json(await oramaHybrid(db, query, vector, 5));
  },
};
