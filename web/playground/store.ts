// Keeps values in IndexedDB. Their files are stored apart, so that a small change doesn't write them again.
import { clear, createStore, promisifyRequest } from "idb-keyval";
import { SITE_NAME } from "./settings.ts";

interface Head {
  revision: string;
  json: string;
  files: string[];
}

/** Another tab has stored a value since this one last read or wrote it. */
export class Overtaken extends Error {}

function openChannel(): BroadcastChannel | undefined {
  try {
    return new BroadcastChannel(SITE_NAME);
  } catch {
    return undefined; // Firefox refuses it where it blocks storage
  }
}

const withStore = createStore(SITE_NAME, "workspaces");
const tabs = openChannel();
const newId = (): string => crypto.getRandomValues(new Uint32Array(3)).join("-");

export async function clearStore(): Promise<void> {
  await clear(withStore);
  tabs?.postMessage("cleared");
}

/** One value, which is JSON but for its `Uint8Array`s. */
export class Store<Value> {
  #revision?: string;
  readonly #ids = new WeakMap<Uint8Array, string>();

  constructor(private readonly key: string) {}

  onOtherTab(listener: () => unknown): void {
    tabs?.addEventListener(
      "message",
      ({ data }) => [this.key, "cleared"].includes(data) && listener(),
    );
  }

  /** Gives undefined if this tab has the latest value already. */
  async news(): Promise<{ value?: Value } | undefined> {
    return withStore("readonly", async (store) => {
      const head = await promisifyRequest<Head | undefined>(store.get(this.key));
      if (head?.revision === this.#revision) return undefined;
      const files = new Map<string, Uint8Array>();
      for (const id of head?.files ?? []) {
        const file = await promisifyRequest<Uint8Array>(store.get(id));
        files.set(id, file);
        this.#ids.set(file, id);
      }
      const value = head && JSON.parse(head.json, (_, part) => files.get(part?.$file) ?? part);
      this.#revision = head?.revision;
      return { value };
    });
  }

  /** Stores the value whole or not at all, and never over one that this tab hasn't seen. */
  async write(value: Value): Promise<void> {
    const files = new Map<string, Uint8Array>();
    const json = JSON.stringify(value, (_, part) => {
      if (!(part instanceof Uint8Array)) return part;
      const id = this.#ids.get(part) ?? newId();
      this.#ids.set(part, id);
      files.set(id, part);
      return { $file: id };
    });
    const head: Head = { revision: newId(), json, files: [...files.keys()] };
    await withStore("readwrite", async (store) => {
      const last = await promisifyRequest<Head | undefined>(store.get(this.key));
      if (last?.revision !== this.#revision) throw new Overtaken();
      try {
        for (const id of last?.files ?? []) if (!files.has(id)) store.delete(id);
        for (const [id, file] of files) if (!last?.files.includes(id)) store.put(file, id);
        store.put(head, this.key);
      } catch (error) {
        store.transaction.abort();
        throw error;
      }
      await ended(store.transaction);
    });
    this.#revision = head.revision;
    tabs?.postMessage(this.key);
  }
}

// Only the "abort" event always has the reason, which tells a full disk from other failures.
const ended = (transaction: IDBTransaction): Promise<unknown> =>
  new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
