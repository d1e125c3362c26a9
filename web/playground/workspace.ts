import type { Index, LongWork } from "toolsift";
import { count } from "./dom.ts";
import { engine } from "./engine.ts";
import { sourcesOf } from "./files.ts";
import { samples } from "./samples.ts";
import { withProgress } from "./status.ts";

/**
 * Why the index or the notes changed. After "opened" they have nothing to do with the last ones. "sources"
 * and "model" keep the teaching and the notes. "edited" follows `change`, and "noted" follows `setNote`.
 */
export type Cause = "opened" | "sources" | "model" | "edited" | "noted" | "undone";

/** JSON that a screen keeps with the index, under keys that start with its name. */
export type Notes = Record<string, unknown>;

/** Copies of the index and the notes, which a change alters in place. */
export interface Draft {
  index: Index;
  notes: Notes;
  hooks: Required<LongWork>;
}

interface State {
  saved: Uint8Array<ArrayBuffer>;
  notes: Notes;
  files?: File[];
}

/** The catalog or the corpus that is open. Its changes take turns, and take effect whole or not at all. */
export class Workspace {
  /** What the screens show. A change replaces it, so don't keep it, and alter it only through `change`. */
  index?: Index;
  readonly model: "fast" | "precise" = "fast";
  #state?: State;
  #history: { label: string; state: State }[] = [];
  #tried?: File[];
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  readonly #events = new EventTarget();

  constructor(readonly kind: "catalog" | "corpus") {}

  /** Whether it holds the sample's sources and no others. */
  get isSample(): boolean {
    return !this.#state?.files;
  }

  get busy(): boolean {
    return this.#waiting > 0;
  }

  /** The label of the change that `undo` would take back. */
  get undoable(): string | undefined {
    return this.#history.at(-1)?.label;
  }

  /** Whether there are files for `setTypes` to read again. */
  get takesTypes(): boolean {
    return !!this.#tried;
  }

  onChange(listener: (cause: Cause) => unknown): void {
    this.#events.addEventListener("change", (event) => listener((event as CustomEvent).detail));
  }

  /** Listens for a change starting or ending, whether or not it took effect. */
  onStatus(listener: () => unknown): void {
    this.#events.addEventListener("status", listener);
  }

  /** The index to put a question to, once waiting changes have ended. */
  async current(): Promise<Index | undefined> {
    await this.#queue;
    return this.index;
  }

  note<T>(key: string): T | undefined {
    return this.#state?.notes[key] as T | undefined;
  }

  /** Changes one note and leaves the index alone. `next` gets the note as it is when its turn comes. */
  setNote<T>(label: string, key: string, next: (note: T | undefined) => T): Promise<boolean> {
    return this.#inTurn(label, async () => {
      if (!this.#state || !this.index) return;
      const notes = { ...this.#state.notes, [key]: next(structuredClone(this.note<T>(key))) };
      this.#commit(label, "noted", this.index, { ...this.#state, notes });
    });
  }

  /** Runs work on a draft, with progress. If it throws or is cancelled, nothing changes and this gives false. */
  change(label: string, work: (draft: Draft) => Promise<unknown>): Promise<boolean> {
    return this.#inTurn(label, async (hooks) => {
      const state = this.#state;
      if (!state) throw new Error(`No ${this.kind} is open.`);
      const index = await (await engine()).open(state.saved, hooks);
      const notes = structuredClone(state.notes);
      try {
        await work({ index, notes, hooks });
        this.#commit(label, "edited", index, { ...state, notes, saved: await index.save() });
      } finally {
        if (index !== this.index) index.dispose();
      }
    });
  }

  undo(): Promise<boolean> {
    return this.#inTurn("Undoing", async (hooks) => {
      const last = this.#history.at(-1);
      if (!last) return;
      const index = await (await engine()).open(last.state.saved, hooks);
      this.#history.pop();
      this.#commit(undefined, "undone", index, last.state);
    });
  }

  /** The index as a file, once waiting changes have ended. */
  async save(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    await this.#queue;
    return this.#state?.saved;
  }

  /** Reads the files again with these types for their fields: the ones that failed, if any did. */
  setTypes(types: Record<string, string>): Promise<boolean> {
    return this.load(this.#tried, types);
  }

  /** Opens the files, or the sample if there are none. */
  load(files?: File[], types?: Record<string, string>): Promise<boolean> {
    this.#tried = files;
    return this.#inTurn(`Opening the ${this.kind}`, async (hooks) => {
      const reading = files ? sourcesOf(files) : samples().then((all) => all[this.kind]);
      const [running, sources] = await Promise.all([engine(), reading]);
      const kind = this.kind === "corpus" ? ("document" as const) : undefined;
      const index = await running.build(
        sources.map((source) => ({ ...source, kind, types })),
        hooks,
      );
      await index.search("warm up, and then search", { explain: true });
      this.#commit("Opening", "opened", index, { saved: await index.save(), notes: {}, files });
    });
  }

  #commit(label: string | undefined, cause: Cause, index: Index, state: State): void {
    if (label && this.#state) this.#history.push({ label, state: this.#state });
    if (index !== this.index) this.index?.dispose();
    [this.index, this.#state] = [index, state];
    this.#events.dispatchEvent(new CustomEvent("change", { detail: cause }));
  }

  #inTurn(label: string, work: (hooks: Required<LongWork>) => Promise<void>): Promise<boolean> {
    const announce = (more: number): void => {
      this.#waiting += more;
      this.#events.dispatchEvent(new Event("status"));
    };
    const turn = this.#queue.then(async () => {
      const done = await withProgress(label, (hooks) => work(hooks).then(() => true));
      announce(-1);
      return !!done;
    });
    this.#queue = turn;
    announce(1);
    return turn;
  }

  /** Returns its name, and a count of what it holds. */
  describe(): [string, string] | undefined {
    if (!this.index) return undefined;
    const { tools, documents, sources, policy } = this.index.info;
    const records = [tools && count(tools, "tool"), documents && count(documents, "document")];
    const taught = policy ? `, taught ${count(policy.examples, "example")}` : "";
    return [
      this.#state?.files?.map(({ name }) => name).join(", ") ?? `Sample ${this.kind}`,
      `${records.filter(Boolean).join(" and ") || "nothing"} from ${count(sources.length, "source")}${taught}`,
    ];
  }
}
