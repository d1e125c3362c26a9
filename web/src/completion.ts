// The wait of an index that answers by keywords until its model has arrived.
import { messageOf, unlessAborted } from "./errors.ts";
import type { LongWork } from "./types.ts";

/** @internal Work that starts at once and is shared by all who wait for it. If it fails, the next wait tries again. */
export class Completion {
  readonly #watchers = new Set<LongWork>();
  #attempt?: Promise<void>;
  #failure?: unknown;

  constructor(private readonly complete: (work: LongWork) => Promise<void>) {
    this.#attempt = this.#begin();
  }

  /** Why it isn't done. */
  get reason(): string {
    return this.#attempt ? "the model hasn't arrived yet" : messageOf(this.#failure);
  }

  /** The signal ends only this caller's wait. */
  async wait({ signal, onProgress }: LongWork): Promise<void> {
    signal?.throwIfAborted();
    const watcher = { onProgress };
    this.#watchers.add(watcher);
    this.#attempt ??= this.#begin();
    await unlessAborted(this.#attempt, signal).finally(() => this.#watchers.delete(watcher));
  }

  #begin(): Promise<void> {
    const attempt = this.complete({
      onProgress: (progress) => {
        for (const watcher of this.#watchers) watcher.onProgress?.(progress);
      },
    });
    attempt.catch((error) => {
      [this.#attempt, this.#failure] = [undefined, error];
    });
    return attempt;
  }
}
