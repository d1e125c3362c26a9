/// <reference lib="esnext.disposable" preserve="true" />
import { type Connection, type Hooks, Lifetime } from "./connection.ts";

interface Held {
  connection: Connection;
  handle: number;
}

// A safety net for what is never disposed of. Not every platform has it.
const abandoned =
  typeof FinalizationRegistry === "undefined"
    ? undefined
    : new FinalizationRegistry<Held>(({ connection, handle }) => void connection.close(handle));

/** Something that lives in the module's memory until it is disposed of. */
export abstract class Handled {
  readonly #held: Held;
  readonly #life = new Lifetime();
  readonly #kind: "index" | "toolbox";

  /** @internal */
  constructor(kind: "index" | "toolbox", connection: Connection, handle: number) {
    this.#kind = kind;
    this.#held = { connection, handle };
    abandoned?.register(this, this.#held, this);
  }

  /** @internal */
  protected get connection(): Connection {
    return this.#held.connection;
  }

  /** @internal */
  protected get handle(): number {
    this.#life.check();
    return this.#held.handle;
  }

  /** @internal Takes another handle in place of its own. */
  protected swap(handle: number): void {
    const old = this.#held.handle;
    void this.connection.close(old || handle);
    if (old) this.#held.handle = handle;
  }

  /** @internal */
  protected async run<T>(op: string, params: object = {}, hooks?: Hooks, blobs?: Uint8Array[]) {
    return this.connection.run<T>(
      op,
      { [this.#kind]: this.handle, ...params },
      { ...hooks, owner: this.#life },
      blobs,
    );
  }

  /** @internal */
  protected whileLive<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.connection.whileLive(work, this.#life);
  }

  /** Frees its memory. Its work in flight and later calls fail with the code `disposed`. */
  dispose(): void {
    this.#life.end(this.#kind);
    abandoned?.unregister(this);
    if (this.#held.handle) void this.connection.close(this.#held.handle);
    this.#held.handle = 0;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
