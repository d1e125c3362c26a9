// What a workspace holds now and held before, as it is kept in the browser.
import type { Input } from "./files.ts";
import { Overtaken, Store } from "./store.ts";

export type ModelName = "fast" | "precise";

/** JSON that a screen keeps with the index, under keys that start with its name. */
export type Notes = Record<string, unknown>;

export interface State {
  /** The index as a `.sift` file. */
  saved: Uint8Array<ArrayBuffer>;
  model: ModelName;
  notes: Notes;
  warnings: string[];
  isSample: boolean;
  /** The files of a corpus as they were given, to read again with other types. */
  inputs: Input[];
}

/** A state, and the label of the change that led to it. */
interface Entry {
  label: string;
  state: State;
}

const MAX_ENTRIES = 30;
// The last change can always be undone, and earlier ones while their files fit in this.
const MAX_BYTES = 64 << 20;

function bytesOf(entries: Entry[]): number {
  const files = entries.flatMap(({ state }) => [
    state.saved,
    ...state.inputs.map(({ data }) => data),
  ]);
  return [...new Set(files)].reduce((sum, file) => sum + file.length, 0);
}

const isFull = (error: unknown): boolean =>
  error instanceof DOMException && error.name === "QuotaExceededError";

function reasonOf(error: unknown): string {
  if (error instanceof Overtaken) return "Another tab has stored other work";
  return `The browser’s storage is ${isFull(error) ? "full" : "blocked"}`;
}

export class History {
  /** Why storage failed, for as long as it does. */
  trouble?: string;
  /** Whether this tab has work that a reload would lose. */
  unstored = false;
  #entries: Entry[] = [];
  readonly #store: Store<Entry[]>;

  constructor(name: string, onOtherTab: () => unknown) {
    this.#store = new Store(name);
    this.#store.onOtherTab(onOtherTab);
  }

  get state(): State | undefined {
    return this.#entries.at(-1)?.state;
  }

  get previous(): State | undefined {
    return this.#entries.at(-2)?.state;
  }

  get undoable(): string | undefined {
    return this.previous && this.#entries.at(-1)?.label;
  }

  /** Takes up what an earlier visit or another tab stored, and tells whether there was any. */
  async catchUp(): Promise<boolean> {
    if (this.unstored) return false;
    const news = await this.#store.news().catch((error) => {
      this.trouble = reasonOf(error);
    });
    if (news) this.#entries = news.value ?? [];
    return !!news;
  }

  /** Starts from a state that isn't worth storing until it is changed. */
  begin(state: State): void {
    this.#entries = [{ label: "", state }];
  }

  push(label: string, state: State): Promise<void> {
    const entries = [...this.#entries, { label, state }].slice(-MAX_ENTRIES);
    while (entries.length > 2 && bytesOf(entries) > MAX_BYTES) entries.shift();
    return this.#keep(entries);
  }

  pop(): Promise<void> {
    return this.#keep(this.#entries.slice(0, -1));
  }

  async #keep(entries: Entry[]): Promise<void> {
    try {
      await this.#store.write(entries).catch((error) => {
        if (!isFull(error)) throw error;
        return this.#store.write(entries.slice(-1));
      });
      this.trouble = undefined;
    } catch (error) {
      if (error instanceof Overtaken && !this.unstored) {
        throw new Error("Another tab changed this workspace meanwhile. Check it, and try again.");
      }
      this.trouble = reasonOf(error);
    }
    this.unstored = !!this.trouble;
    this.#entries = entries;
  }
}
