// Orama gets our model's vectors ready-made, for records and queries alike.
import { fastModel, Guest } from "./guest.ts";
import type { Row } from "./peers.ts";

const embedder = await Guest.start();
const model = embedder.open("openModel", {}, fastModel);

export const embed = (text: string): number[] => embedder.do("embed", { model, text });

export const DIMS: number = embed("").length;

export const withVectors = (rows: Row[]): Row[] =>
  rows.map((row) => ({
    ...row,
    embedding: embed(`${row.name} ${row.description} ${row.parameters}`),
  }));
