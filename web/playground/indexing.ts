// Makes and joins the indexes of a workspace.
import {
  type Engine,
  type Index,
  type LongWork,
  type OpenOptions,
  type Source,
  ToolsiftError,
} from "toolsift";
import { messageOf } from "../src/errors.ts";
import { engine } from "./engine.ts";
import type { ModelName } from "./history.ts";

declare const PRECISE_BYTES: number;

export const PRECISE_SIZE = `${Math.round(PRECISE_BYTES / 1e6)} MB`;

/** Files that can be opened, but not beside the ones that are open. */
export class Clash extends Error {}

export const labelsOf = (index: Index): string[] => index.info.sources.map(({ label }) => label);

/** Indexes that are disposed of together, but for one that is taken out. */
export class Workbench {
  /** If set, it is given each new index as soon as that can search by keywords. */
  onKeywords?: (index: Index) => void;
  readonly #indexes = new Set<Index>();

  constructor(readonly hooks: Required<LongWork>) {}

  open(saved: Uint8Array, model: ModelName): Promise<Index> {
    return this.#make(model, (running, options) => running.open(saved, options));
  }

  build(sources: Source[], model: ModelName): Promise<Index> {
    return this.#make(model, (running, options) => running.build(sources, options));
  }

  async remove(index: Index, removeSources: string[]): Promise<void> {
    if (removeSources.length > 0) await index.update({ removeSources }, this.hooks);
  }

  /** Joins two indexes and their teaching. A source of the second takes the place of one with its label. */
  async join(saved: Uint8Array, added: Index, model: ModelName): Promise<Index> {
    const open = await this.open(saved, model);
    const bothHave = (lesson: "policy" | "trained") => open.info[lesson] && added.info[lesson];
    if (bothHave("policy") || bothHave("trained")) {
      throw new Clash(
        "That index has been taught, and so has the open one. An index holds one teaching.",
      );
    }
    const replaced = labelsOf(open).filter((label) => labelsOf(added).includes(label));
    await this.remove(open, replaced);
    const sources = [
      { label: "the open sources", data: await open.save() },
      { label: "the new sources", data: await added.save() },
    ];
    return this.build(sources, model);
  }

  disposeAllBut(kept?: Index): void {
    for (const index of this.#indexes) if (index !== kept) index.dispose();
  }

  async #make(
    model: ModelName,
    make: (running: Engine, options: OpenOptions) => Promise<Index>,
  ): Promise<Index> {
    // A server that compresses the model doesn't say how large it is.
    const onProgress: LongWork["onProgress"] = (progress) => {
      const isPrecise = model === "precise" && progress.stage === "downloading";
      this.hooks.onProgress(isPrecise ? { ...progress, total: PRECISE_BYTES } : progress);
    };
    const running = await engine();
    try {
      const work = { ...this.hooks, onProgress };
      const index = await make(running, { ...work, model, keywordsFirst: !!this.onKeywords });
      this.#indexes.add(index);
      this.onKeywords?.(index);
      await index.ready(work);
      return index;
    } catch (error) {
      // The package's own advice for this is meant for a programmer.
      const isMissing =
        model === "precise" && error instanceof ToolsiftError && error.code === "load";
      throw isMissing
        ? new Error(`The precise model didn’t arrive: ${messageOf(error.cause)}`)
        : error;
    }
  }
}
