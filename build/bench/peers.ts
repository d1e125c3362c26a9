// The peers, set up as their own docs advise: stemming, stop words and a boost for names.
import { type AnyOrama, create, insertMultiple, search } from "@orama/orama";
import { stemmer } from "@orama/stemmers/english";
import { stopwords } from "@orama/stopwords/english";
import MiniSearch from "minisearch";
import type { Tool } from "./data.ts";

export interface Row {
  id: string;
  name: string;
  description: string;
  parameters: string;
  embedding?: number[];
}

export const BOOST = { name: 2, description: 1, parameters: 0.5 };

const split = (identifier: string): string =>
  identifier.replace(/([a-z0-9])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ");

/** The text of a tool that Toolsift indexes too. Neither peer splits identifiers by itself. */
export function rowOf(tool: Tool): Row {
  const properties = Object.entries(tool.inputSchema?.properties ?? {});
  return {
    id: tool.id,
    name: split(`${tool.name} ${tool.group ?? ""}`),
    description: tool.description ?? "",
    parameters: properties.map(([name, p]) => `${split(name)} ${p?.description ?? ""}`).join(" "),
  };
}

export function emptyOrama(dims: number): AnyOrama {
  const embedding: `vector[${number}]` = `vector[${dims}]`;
  return create({
    schema: { name: "string", description: "string", parameters: "string", embedding },
    components: { tokenizer: { stemming: true, stemmer, stopWords: stopwords } },
    sort: { enabled: false },
  });
}

export async function buildOrama(rows: Row[], dims: number): Promise<AnyOrama> {
  const db = emptyOrama(dims);
  // Orama erases the vectors of the rows that a search returns, so it gets copies.
  await insertMultiple(
    db,
    rows.map((row) => ({ ...row })),
  );
  return db;
}

export const oramaHybrid = async (
  db: AnyOrama,
  term: string,
  value: number[],
  limit: number,
  similarity?: number,
): Promise<{ hits: { id: string }[] }> =>
  search(db, {
    mode: "hybrid",
    term,
    vector: { value, property: "embedding" },
    boost: BOOST,
    limit,
    similarity,
  });

export function buildMiniSearch(rows: Row[]): MiniSearch<Row> {
  const stops = new Set(stopwords);
  const index = new MiniSearch<Row>({
    fields: Object.keys(BOOST),
    processTerm: (term) => (stops.has(term.toLowerCase()) ? null : stemmer(term.toLowerCase())),
    searchOptions: { boost: BOOST },
  });
  index.addAll(rows);
  return index;
}
