// Orama gets our vectors ready-made: each tool's as our index stores it, and each query's.
import { jsonLines, type Tool } from "./data.ts";
import { fastModel, Guest } from "./guest.ts";
import { type Row, rowOf } from "./peers.ts";

const embedder = await Guest.start();
const model = embedder.open("openModel", {}, fastModel);

export const embed = (text: string): number[] => embedder.do("embed", { model, text });

export const DIMS: number = embed("").length;

/** Finds a section by the table that docs/file-format.md describes. */
function section(file: Buffer, tag: string): Buffer {
  const entry = file.indexOf(tag, 24);
  return file.subarray(file.readUint32LE(entry + 4)).subarray(0, file.readUint32LE(entry + 8));
}

export function withVectors(tools: Tool[]): Row[] {
  const index = embedder.open("build", { model, sources: [{ label: "tools" }] }, jsonLines(tools));
  const records = embedder.do<{ id: string }[]>("list", { index, limit: tools.length });
  embedder.do("save", { index });
  const levels = new Int8Array(section(Buffer.from(embedder.blob), "VROW"));
  embedder.do("close", { handle: index });
  const places = new Map(records.map(({ id }, place) => [id, place]));
  return tools.map((tool) => {
    const row = [...levels.subarray(DIMS * (places.get(tool.id) ?? 0)).subarray(0, DIMS)];
    const length = Math.hypot(...row) || 1;
    return { ...rowOf(tool), embedding: row.map((level) => Math.fround(level / length)) };
  });
}
