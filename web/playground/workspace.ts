import type { Index, LongWork, Source } from "toolsift";
import { messageOf } from "../src/errors.ts";
import {
  type Built,
  fromFiles,
  fromSample,
  joined,
  type Kind,
  retyped,
  without,
} from "./changes.ts";
import { listed } from "./dom.ts";
import { type Given, type Input, inputsOf, namesOf } from "./files.ts";
import { History, type ModelName, type Notes, type State } from "./history.ts";
import { Clash, labelsOf, Workbench } from "./indexing.ts";
import { showProblem, watched } from "./status.ts";

/**
 * Why the index or the notes changed. After "opened" they have nothing to do with the last ones. "sources"
 * and "model" keep the teaching and the notes. "edited" follows `change`.
 * "undone" follows Undo or another tab's change, so anything may differ.
 */
export type Cause = "opened" | "sources" | "model" | "edited" | "undone";

/** Copies of the index and the notes, which a change alters in place. */
export interface Draft {
  index: Index;
  notes: Notes;
  hooks: Required<LongWork>;
}

/** Files that couldn't be added. */
export interface Failure {
  message: string;
  given: Given[];
  /** Whether they could be opened in place of the sources. */
  isClash: boolean;
  /** Whether a question has been held back because of it. */
  heldBack?: boolean;
}

type Work = (bench: Workbench) => Promise<unknown>;
type Types = Source["types"];

/**
 * The catalog or the corpus that is open. Its changes take turns, take effect whole or not at all, and are
 * stored before they are shown. Each gives whether it took effect.
 */
export class Workspace {
  /** What the screens show. A change replaces it, so don't keep it, and alter it only through `change`. */
  index?: Index;
  /** A catalog that is being opened, or whose model didn't arrive. It can be searched by keywords. */
  preview?: Index;
  failure?: Failure;
  /** What the last change did that the user may not expect. */
  remark?: string;
  readonly history: History;
  /** The state that `index` is of. */
  #shown?: State;
  /** The failure that the running change will settle, if it takes effect. */
  #settled?: Failure;
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  /** How many of the waiting turns are changes that the user asked for. */
  #changing = 0;
  readonly #events = new EventTarget();

  constructor(readonly kind: Kind) {
    this.history = new History(kind, () => {
      const isInUse = this.index || this.busy;
      if (isInUse) void this.#enqueue("Following another tab", (bench) => this.#open(bench));
    });
  }

  /** Whether it holds the sample's sources and no others. */
  get isSample(): boolean {
    return this.history.state?.isSample ?? true;
  }

  get searchable(): Index | undefined {
    return this.index ?? this.preview;
  }

  get model(): ModelName {
    return this.history.state?.model ?? "fast";
  }

  get busy(): boolean {
    return this.#waiting > 0;
  }

  /** Whether leaving the page now would lose a change. */
  get isAtRisk(): boolean {
    return this.#changing > 0 || this.history.unstored;
  }

  /** Whether there are files for `setTypes` to read again. */
  get takesTypes(): boolean {
    return !!this.failure || !!this.history.state?.inputs.length;
  }

  onChange(listener: (cause: Cause) => unknown): void {
    this.#events.addEventListener("change", (event) => listener((event as CustomEvent).detail));
  }

  onPreview(listener: () => unknown): void {
    this.#events.addEventListener("preview", listener);
  }

  /** Listens for a change starting or ending, whether or not it took effect. */
  onStatus(listener: () => unknown): void {
    this.#events.addEventListener("status", listener);
  }

  /** The index to put a question to, once waiting changes have ended. There is none while a failure stands. */
  async current(): Promise<Index | undefined> {
    while (this.busy) await this.#queue;
    if (!this.failure) return this.index;
    this.failure.heldBack = true;
    this.#announce();
    return undefined;
  }

  /** The index as a file, once waiting changes have ended. */
  async save(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    while (this.busy) await this.#queue;
    return this.history.state?.saved;
  }

  dismiss(): void {
    if (!this.failure && !this.remark) return;
    [this.failure, this.remark] = [undefined, undefined];
    this.#announce();
  }

  note<T>(key: string): T | undefined {
    return this.#shown?.notes[key] as T | undefined;
  }

  /** Runs work on a draft, with progress. If it throws or is cancelled, nothing changes. */
  change(label: string, work: (draft: Draft) => Promise<unknown>): Promise<boolean> {
    return this.#edit(label, async (bench, state) => {
      const index = await bench.open(state.saved, state.model);
      const notes = structuredClone(state.notes);
      await work({ index, notes, hooks: bench.hooks });
      await this.#commit(bench, label, "edited", { index, state: { ...state, notes } });
    });
  }

  /** Shows the stored work, or else the sample. */
  open(): Promise<boolean> {
    showProblem();
    return this.#enqueue(`Opening the ${this.kind}`, (bench) => this.#open(bench));
  }

  useSample(): Promise<boolean> {
    const label = "Going back to the sample";
    return this.#inTurn(label, async (bench) => {
      await this.#commit(bench, label, "opened", await fromSample(bench, this.kind, this.model));
    });
  }

  undo(): Promise<boolean> {
    return this.#inTurn("Undoing", async (bench) => {
      const { previous } = this.history;
      if (!previous) return;
      const index = await bench.open(previous.saved, previous.model);
      await this.history.pop();
      this.#show("undone", index);
    });
  }

  setModel(model: ModelName): Promise<boolean> {
    const label = `Switching to ${model}`;
    return this.#edit(label, async (bench, state) => {
      if (model === state.model) return;
      const index = await bench.build([{ label: "the open sources", data: state.saved }], model);
      await this.#commit(bench, label, "model", { index, state: { ...state, model } });
    });
  }

  remove(source: string): Promise<boolean> {
    const label = `Removing ${source}`;
    return this.#edit(label, async (bench, state) => {
      await this.#commit(bench, label, "sources", await without(bench, state, source));
    });
  }

  /** Adds files to the sources, or opens them `alone`. If that fails, it is noted in `failure`. */
  add(files: Given[] | Promise<Given[]>, types?: Types, alone = false): Promise<boolean> {
    return this.#inTurn("Adding files", async (bench) => {
      const given = await files;
      const names = listed(namesOf(given)) || "that folder";
      try {
        const inputs = (await inputsOf(given)).map((input) => ({ ...input, types }));
        // The sample gives way to the user's files, unless it has been taught.
        const givesWay = this.isSample && !this.searchable?.info.policy;
        await this.#add(bench, names, inputs, alone || givesWay);
      } catch (error) {
        if (bench.hooks.signal.aborted) throw error;
        this.failure = { message: messageOf(error), given, isClash: error instanceof Clash };
        return false;
      }
    });
  }

  /** Reads the files again with these types for their fields: the ones that failed, if any did. */
  setTypes(types: Types): Promise<boolean> {
    if (this.failure) return this.add(this.failure.given, types);
    const label = "Setting types";
    return this.#edit(label, async (bench, state) => {
      await this.#commit(bench, label, "sources", await retyped(bench, state, types));
    });
  }

  async #add(bench: Workbench, names: string, files: Input[], alone: boolean): Promise<void> {
    const added = await fromFiles(bench, this.kind, files, this.model);
    if (!added)
      throw new Error(`There are no tools or documents in ${names}, so nothing has changed.`);
    const { state } = this.history;
    if (alone || !state) return this.#commit(bench, `Opening ${names}`, "opened", added);
    const open = this.searchable ? labelsOf(this.searchable) : [];
    const replaced = labelsOf(added.index).filter((label) => open.includes(label));
    await this.#commit(bench, `Adding ${names}`, "sources", await joined(bench, state, added));
    if (replaced.length > 0) {
      this.remark = `That replaced the earlier ${listed(replaced)}. To keep both, undo it and rename the file.`;
    } else if (state.isSample) {
      this.remark =
        "The sample stays, because you taught it. To start afresh, go back to the sample under Sources, and add your files again.";
    }
  }

  async #open(bench: Workbench): Promise<void> {
    // A question needs the model, so a corpus has no preview.
    if (this.kind === "catalog" && !this.index)
      bench.onKeywords = (index) => this.#showPreview(index);
    await this.#showStored(bench);
    if (!this.history.state) await this.#showSample(bench);
  }

  async #showSample(bench: Workbench): Promise<void> {
    const { index, state } = await fromSample(bench, this.kind, this.model);
    await warmUp(index);
    this.history.begin({ ...state, saved: await index.save() });
    this.#show("opened", index);
  }

  async #showStored(bench: Workbench): Promise<void> {
    const { state } = this.history;
    if (!state || state === this.#shown) return;
    try {
      const index = await bench.open(state.saved, state.model);
      await warmUp(index);
      this.#show(this.#shown ? "undone" : "opened", index);
    } catch (error) {
      // Another tab's state can't be shown, and the one before it no longer matches the download.
      if (this.index) this.#show("undone", undefined);
      throw error;
    }
  }

  async #commit(
    bench: Workbench,
    label: string,
    cause: Cause,
    { index, state }: Built,
  ): Promise<void> {
    const saved = await index.save();
    bench.hooks.signal.throwIfAborted();
    await this.history.push(label, { ...state, saved });
    this.#show(cause, index);
  }

  #showPreview(index: Index): void {
    this.preview?.dispose();
    this.preview = index;
    this.#events.dispatchEvent(new Event("preview"));
    this.#announce();
  }

  #show(cause: Cause, index: Index | undefined): void {
    if (index !== this.searchable) this.searchable?.dispose();
    this.preview = undefined;
    [this.index, this.#shown] = [index, index && this.history.state];
    this.remark = undefined;
    if (this.failure === this.#settled) this.failure = undefined;
    this.#events.dispatchEvent(new CustomEvent("change", { detail: cause }));
  }

  #announce(): void {
    this.#events.dispatchEvent(new Event("status"));
  }

  #edit(label: string, work: (bench: Workbench, state: State) => Promise<void>): Promise<boolean> {
    return this.#inTurn(label, async (bench) => {
      // The sample has no state until its model has arrived, so this asks for the model again.
      if (this.preview && !this.history.state) await this.#showSample(bench);
      if (!this.history.state) throw new Error(`No ${this.kind} is open.`);
      return work(bench, this.history.state);
    });
  }

  /** Runs the user's change. It clears only the errors that the user has seen, not those of changes before it in the queue. */
  #inTurn(label: string, work: Work): Promise<boolean> {
    showProblem();
    this.#changing++;
    return this.#enqueue(label, work, this.failure).finally(() => this.#changing--);
  }

  #enqueue(label: string, work: Work, settled?: Failure): Promise<boolean> {
    const run = async (hooks: Required<LongWork>): Promise<boolean> => {
      const bench = new Workbench(hooks);
      this.#settled = settled;
      try {
        const isBehind = (await this.history.catchUp()) && this.index;
        if (isBehind) await this.#showStored(bench);
        return (await work(bench)) !== false;
      } catch (error) {
        if (await this.history.catchUp()) await this.#showStored(bench);
        throw error;
      } finally {
        bench.disposeAllBut(this.searchable);
      }
    };
    const turn = this.#queue.then(async () => {
      const done = await watched(label, run);
      this.#waiting--;
      this.#announce();
      return !!done;
    });
    this.#queue = turn;
    this.#waiting++;
    this.#announce();
    return turn;
  }
}

// The first search also compiles the code that it runs, which isn't what the page should time.
const warmUp = (index: Index) => index.search("warm up, and then search", { explain: true });
