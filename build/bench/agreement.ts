// Compares the module's encoders with the vectors that build/reference/vectors.py wrote.
import { inRepository, modelFile } from "./command.ts";
import { readLines } from "./data.ts";
import { Guest } from "./guest.ts";
import { mean, publish, table } from "./report.ts";

const reference = readLines<{ model: string; text: string; vector: number[] }>(
  inRepository(".cache/vectors.jsonl"),
);
const guest = await Guest.start();
const rows = [...new Set(reference.map((row) => row.model))].map((name) => {
  const file = modelFile(name);
  const model = guest.open("openModel", {}, file);
  const cosines = reference
    .filter((row) => row.model === name)
    .map(({ text, vector }) => {
      const ours = guest.do<number[]>("embed", { model, text });
      return ours.reduce((sum, x, i) => sum + x * (vector[i] ?? 0), 0) / Math.hypot(...vector);
    });
  const figures = [Math.min(...cosines), mean(cosines)].map((cosine) => cosine.toFixed(4));
  return [name, `${(file.length / 1e6).toFixed(1)} MB`, String(cosines.length), ...figures];
});
publish("agreement", table(["Model", "File", "Texts", "Least cosine", "Mean cosine"], rows));
