// What teaching did, in words. The taught requests and the others are never mixed in one figure.
import type { Alignment, Info, StoredExample } from "toolsift";
import { count } from "../dom.ts";

/** How deep the engine looks for an example's tools. */
export const RANK_DEPTH = 50;

/** A training's result, and the index that it holds for. */
export interface Measurement {
  of: string;
  alignment: Alignment;
}

export const signatureOf = ({ tools, documents, sources, model, policy }: Info): string =>
  JSON.stringify([tools, documents, sources, model?.fingerprint, policy]);

/** Whether the tools that the index has fill the first places. */
function lead(ranks: number[], present: boolean[]): boolean {
  const places = ranks.filter((_, at) => present[at]);
  return places.every((place) => place >= 1 && place <= places.length);
}

export function aboutTaught(examples: StoredExample[], names: Map<string, string>): string {
  let [usable, before, after] = [0, 0, 0];
  for (const { gold, ranks } of examples) {
    const present = gold.map((id) => names.has(id));
    if (!ranks || !present.includes(true)) continue;
    usable++;
    if (lead(ranks.before, present)) before++;
    if (lead(ranks.after, present)) after++;
  }
  const unused = examples.length - usable;
  const first = `The right tools now come first for ${after} of ${count(usable, "request")}. Without teaching, they did for ${before || "none"}.`;
  const idle = `The catalog has no tool for ${count(unused, "example")}, kept in case one returns.`;
  return [usable && first, unused && idle].filter(Boolean).join(" ");
}

export function aboutOthers(alignment?: Alignment): string {
  if (!alignment) return "The effect on them hasn’t been measured for this catalog and model.";
  const { heldOut, installed, sinceTraining } = alignment;
  const [plain, taught] = [alignment.before?.[0], alignment.after?.[0]];
  const tryOne = "Type a request to see which tools were raised.";
  if (sinceTraining && installed)
    return `Requests that are like an example may find its tools too. The last trial was ${count(sinceTraining, "example")} ago. The next runs once a tenth of the examples are new, or when you train again. ${tryOne}`;
  if (!installed)
    return "They rank as they do without teaching. In a trial, learning from these examples made other requests worse, so only the examples’ own requests were taught. Check the examples for mistakes.";
  if (!plain || !taught)
    return `Requests that are like an example may find its tools too. It takes five examples to estimate that. ${tryOne}`;
  const served = (percent: number): number => Math.round((percent * heldOut) / 100);
  const [before, after] = [served(plain.sufficiency), served(taught.sufficiency)];
  const trial = `As a trial, ${count(heldOut, "example")} were each held out of training and searched as a new request.`;
  const found = `All the right tools were in the top ${plain.k} for ${after} of them`;
  if (after === before)
    return `${trial} ${found}, the same as without teaching. That is usual when few examples share a tool, and rewordings of an example can still gain. ${tryOne}`;
  return `${trial} ${found}, ${after > before ? "up" : "down"} from ${before} without teaching. ${tryOne}`;
}
