// What adding, removing and retyping files makes of a workspace's state.
import type { Index, Source } from "toolsift";
import type { Input } from "./files.ts";
import type { ModelName, State } from "./history.ts";
import { labelsOf, type Workbench } from "./indexing.ts";
import { samples } from "./samples.ts";

export type Kind = "catalog" | "corpus";

/** An index, and the rest of its state. */
export interface Built {
  index: Index;
  state: Omit<State, "saved">;
}

/** Whether a file is one of these sources, or has one of them as a sheet. */
const isAmong = (labels: string[], file: Input): boolean =>
  labels.some((label) => `${label}/`.startsWith(`${file.label}/`));

const warningsBut = (labels: string[], { warnings }: State): string[] =>
  warnings.filter((warning) => !labels.some((label) => warning.startsWith(`${label}:`)));

async function built(
  bench: Workbench,
  kind: Kind,
  sources: Source[],
  model: ModelName,
): Promise<Built> {
  const recordKind = kind === "corpus" ? ("document" as const) : undefined;
  const index = await bench.build(
    sources.map((source) => ({ kind: recordKind, ...source })),
    model,
  );
  const { warnings = [] } = index.info;
  return { index, state: { model, notes: {}, warnings, isSample: false, inputs: [] } };
}

export async function fromSample(bench: Workbench, kind: Kind, model: ModelName): Promise<Built> {
  const { index, state } = await built(bench, kind, (await samples())[kind], model);
  return { index, state: { ...state, isSample: true } };
}

/** Indexes files by themselves. Empty ones are left out, so that they replace nothing, and if all are it gives nothing. */
export async function fromFiles(
  bench: Workbench,
  kind: Kind,
  files: Input[],
  model: ModelName,
): Promise<Built | undefined> {
  if (files.length === 0) return undefined;
  const { index, state } = await built(bench, kind, files, model);
  const { tools, documents, sources } = index.info;
  if (tools + documents === 0) return undefined;
  if (kind === "corpus" && documents === 0) {
    throw new Error("There are no documents in that. A catalog of tools goes in Search.");
  }
  const empty = sources.filter(({ records }) => records === 0).map(({ label }) => label);
  await bench.remove(index, empty);
  const inputs = kind === "corpus" ? files.filter((file) => isAmong(labelsOf(index), file)) : [];
  return { index, state: { ...state, inputs } };
}

export async function joined(bench: Workbench, state: State, added: Built): Promise<Built> {
  const labels = labelsOf(added.index);
  const index = await bench.join(state.saved, added.index, state.model);
  const inputs = [...state.inputs.filter((file) => !isAmong(labels, file)), ...added.state.inputs];
  const warnings = [...new Set([...warningsBut(labels, state), ...added.state.warnings])];
  return { index, state: { ...state, isSample: false, inputs, warnings } };
}

export async function without(bench: Workbench, state: State, source: string): Promise<Built> {
  const index = await bench.open(state.saved, state.model);
  await bench.remove(index, [source]);
  const inputs = state.inputs.filter((file) => isAmong(labelsOf(index), file));
  const warnings = warningsBut([source], state);
  return { index, state: { ...state, isSample: false, inputs, warnings } };
}

/** Reads a corpus's files again. A sheet that was removed stays removed. */
export async function retyped(
  bench: Workbench,
  state: State,
  types: Source["types"],
): Promise<Built> {
  const files = state.inputs.map((input) => ({ ...input, types }));
  const read = await fromFiles(bench, "corpus", files, state.model);
  if (!read) throw new Error("There are no files to read again.");
  const open = labelsOf(await bench.open(state.saved, state.model));
  const removed = labelsOf(read.index).filter((label) => !open.includes(label));
  await bench.remove(read.index, removed);
  return joined(bench, state, read);
}
