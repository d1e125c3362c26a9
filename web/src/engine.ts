/// <reference lib="esnext.disposable" preserve="true" />
import { canCache, digestOf, recall, remember } from "./cache.ts";
import { Connection } from "./connection.ts";
import { embedSources } from "./embedding.ts";
import { fail, messageOf, optionsIn, unlessAborted } from "./errors.ts";
import { type File, Files, isBytes, type Platform } from "./files.ts";
import { hostHere } from "./guest.ts";
import { missingPrecise } from "./precise.ts";
import { hostIn } from "./remote.ts";
import { Index, type Opened } from "./search-index.ts";
import { convertingYaml, listOf, load, type Sources, withAdvice } from "./sources.ts";
import type { AskOptions, Bytes, Cancellable, Embedder, LongWork, Model } from "./types.ts";

export interface StartOptions extends Cancellable {
  /** The module's URL, its bytes, or a `WebAssembly.Module`. The package's own by default. */
  wasm?: Bytes | string | object;
  /** The URL or bytes of the weights that `ask` loads when it is first called. The package's own by default. */
  parser?: Bytes | string;
  /** Runs the engine in a Web Worker: the package's own, or yours if it runs `dist/worker.js`. */
  worker?: boolean | { terminate(): void };
  /** Keeps the models that it downloads in the browser's Cache Storage, by their URLs. */
  cache?: boolean;
  /** How long a download may stall, in milliseconds: 30,000 by default. */
  timeout?: number;
}

export interface OpenOptions extends LongWork {
  /** The model that built the index. By default it is `"fast"` or `"precise"` if the index needs one, and else none. */
  model?: Model;
}

export interface BuildOptions extends LongWork {
  /** `"fast"` by default. */
  model?: Model;
  /** A name to keep the index under in the browser. It is opened from there until the sources change. */
  cache?: string;
}

const PROTOCOL = 1;
// The fingerprint of the package's fast model, so that a cache never serves an older release's.
export const FAST_FINGERPRINT = "d502244419b01dc3";

interface OpenModel {
  handle: number;
  info?: { fingerprint: string };
}

const embedderOf = (model?: Model): Embedder | undefined =>
  typeof model === "function" ? model : undefined;

/** One running module. Its indexes share its memory and its models. */
export class Engine {
  readonly #models = new Map<unknown, { opening: Promise<OpenModel>; watchers: Set<LongWork> }>();

  private constructor(
    private readonly connection: Connection,
    private readonly files: Files,
    private readonly cachesModels: boolean,
  ) {}

  /** @internal */
  static async start(platform: Platform, options: StartOptions): Promise<Engine> {
    const {
      wasm,
      parser,
      worker,
      cache,
      timeout = 30_000,
      signal,
    } = optionsIn(options, ["wasm", "parser", "worker", "cache", "timeout", "signal"]);
    const files = new Files(platform, timeout);
    const compiling = (async () => files.compile(wasm ?? (await platform.module())))();
    const module = await unlessAborted(compiling, signal);
    const spawn = (): Worker => {
      try {
        if (!platform.worker) throw new Error("this platform has none");
        return platform.worker();
      } catch (error) {
        throw fail("load", `a Web Worker can't be started: ${messageOf(error)}`, error);
      }
    };
    const host = worker
      ? hostIn(worker === true ? spawn() : (worker as Worker), module, timeout)
      : hostHere(module);
    const connection: Connection = new Connection(await host, () => engine.loadParser(parser));
    const engine = new Engine(connection, files, !!cache && canCache());
    await connection.run("hello", { protocol: PROTOCOL }, { signal }).catch((error) => {
      connection.stop();
      throw error;
    });
    return engine;
  }

  /** The size of the module's memory, which never shrinks. */
  get memoryBytes(): number {
    return this.connection.memoryBytes;
  }

  /** False once it has been disposed of, or has trapped. */
  get running(): boolean {
    return this.connection.alive;
  }

  /** Indexes a catalog, a corpus, or several labelled sources. */
  async build(sources: Sources, options: BuildOptions = {}): Promise<Index> {
    const {
      model = "fast",
      cache,
      signal,
      onProgress,
    } = optionsIn(options, ["model", "cache", "signal", "onProgress"]);
    const [work, embed] = [{ signal, onProgress }, embedderOf(model)];
    const [loaded, opened] = await Promise.all([
      load(this.files, listOf(sources), work),
      this.model(model, work),
    ]);
    const params = { model: opened.handle, sources: loaded.map(({ described }) => described) };
    const files = () => loaded.map(({ file }) => file);
    const build = async (): Promise<Index> => {
      try {
        return await convertingYaml(this.connection, loaded, async () => {
          if (embed) await embedSources(this.connection, embed, loaded, work);
          return this.index("build", params, work, files(), embed);
        });
      } catch (error) {
        throw withAdvice(error, sources);
      }
    };
    if (!cache || !canCache()) return build();

    const settings = [params.sources, opened.info?.fingerprint, !!embed];
    const stamp = await digestOf([await this.files.read(settings), ...files()]);
    const reopen = (file: File) =>
      this.index("open", { model: opened.handle }, work, [file], embed);
    const kept = await recall(`index ${cache}`, stamp, reopen);
    if (kept) return kept;
    const index = await build();
    await remember(`index ${cache}`, stamp, await index.save());
    return index;
  }

  /** Opens a `.sift` file, from its bytes or its URL. */
  async open(saved: Bytes | string, options: OpenOptions = {}): Promise<Index> {
    const { model, ...work } = optionsIn(options, ["model", "signal", "onProgress"]);
    const file = await this.files.read(this.locate(saved), work);
    const open = async (model: Model): Promise<Index> => {
      const { handle } = await this.model(model, work);
      return this.index("open", { model: handle }, work, [file], embedderOf(model));
    };
    if (model && typeof model !== "function") return open(model);
    // Only the file can say which model it needs, and keywords alone shouldn't fetch one.
    const bare = await open(model ?? "none");
    const needed = bare.info.model?.name;
    if (!needed && (model || !bare.info.dims)) return bare;
    bare.dispose();
    if ((needed === "fast" || needed === "precise") && !model) return open(needed);
    throw fail(
      "mismatch",
      `the index was built with ${needed ?? "your own vectors"}; give that as model, or "none"`,
    );
  }

  /** Stops the module, and with it every index of this engine. */
  dispose(): void {
    this.connection.stop();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  private locate(place: Bytes | string): Bytes {
    if (isBytes(place)) return place;
    try {
      if (typeof place === "string") return this.files.platform.locate(place);
    } catch {
      // An invalid value is refused below.
    }
    throw fail("invalid", `expected bytes or a URL, and got ${String(place).slice(0, 60)}`);
  }

  private async index(op: string, params: object, work: LongWork, files: File[], embed?: Embedder) {
    const { result } = await this.connection.run<Opened>(op, params, work, files);
    return new Index(this.connection, result, this.files, this.openReader, embed);
  }

  private readonly openReader = async (reader: AskOptions["reader"], work: LongWork) => {
    if (reader === undefined) return undefined;
    const limit = this.files.platform.maxReaderBytes ?? Number.POSITIVE_INFINITY;
    const check = (bytes: number): void => {
      if (bytes <= limit) return;
      const advice = "ask a service that runs it with `toolsift serve --reader`";
      throw fail("limit", `a reader of over ${limit / 1e6} MB doesn't fit a Worker; ${advice}`);
    };
    if (reader instanceof Blob) check(reader.size);
    if (reader instanceof ArrayBuffer || ArrayBuffer.isView(reader)) check(reader.byteLength);
    return (await this.model(this.locate(reader), work, check)).handle;
  };

  /** Each model is opened once. Its download goes on if one caller gives up, since others may wait for it. */
  private model(
    model: Model,
    work: LongWork,
    checkSize?: (bytes: number) => void,
  ): Promise<OpenModel> {
    if (model === "none" || typeof model === "function") return Promise.resolve({ handle: 0 });
    const key = model instanceof URL ? model.href : model;
    const watchers = this.#models.get(key)?.watchers ?? new Set<LongWork>();
    const onProgress: LongWork["onProgress"] = (progress) => {
      checkSize?.(Math.max(progress.done, progress.total));
      for (const watcher of watchers) watcher.onProgress?.(progress);
    };
    const opening = this.#models.get(key)?.opening ?? this.openModel(model, { onProgress });
    this.#models.set(key, { opening, watchers: watchers.add(work) });
    opening.catch(() => this.#models.delete(key));
    return unlessAborted(opening, work.signal).finally(() => watchers.delete(work));
  }

  private async openModel(model: Bytes | string, work: LongWork): Promise<OpenModel> {
    const open = async (file: File): Promise<OpenModel> =>
      (await this.connection.run<OpenModel>("openModel", {}, {}, [file])).result;
    // A site can replace this file under the same URL, so it is left to the HTTP cache.
    if (model === "precise") return open(await this.readPrecise(work));
    const place = model === "fast" ? await this.files.platform.fastModel() : this.locate(model);
    const [name, stamp] = model === "fast" ? ["model", FAST_FINGERPRINT] : [`model ${place}`, "1"];
    return this.openCached(place, { name, stamp }, work, open);
  }

  /** The module refuses another release's weights, so a stale copy in the cache is replaced. */
  private async loadParser(given?: Bytes | string): Promise<void> {
    const place = given ? this.locate(given) : await this.files.platform.parser();
    const load = (file: File) => this.connection.run("loadParser", {}, {}, [file]);
    await this.openCached(place, { name: "parser", stamp: "1" }, {}, load);
  }

  private async openCached<T>(
    place: Bytes,
    { name, stamp }: { name: string; stamp: string },
    work: LongWork,
    open: (file: File) => Promise<T>,
  ): Promise<T> {
    if (!this.cachesModels || !(place instanceof URL))
      return open(await this.files.read(place, work));
    const kept = await recall(name, stamp, open);
    if (kept) return kept;
    const file = await this.files.read(place, work);
    const opened = await open(file);
    await remember(name, stamp, file);
    return opened;
  }

  private async readPrecise(work: LongWork): Promise<File> {
    const place = await this.files.platform.preciseModel();
    return this.files.read(place, work).catch((error) => {
      if (place.protocol === "file:") throw error;
      const then = `serve the file at ${place.href}, or give its URL as model (${messageOf(error)})`;
      throw missingPrecise("precise.siftmodel.bin", then, error);
    });
  }
}

export interface Toolsift {
  /** Starts an engine of your own: in a Web Worker, from another URL, or with its own memory. */
  start(options?: StartOptions): Promise<Engine>;
  /** Indexes a catalog, a corpus, or several labelled sources, on an engine that starts by itself. */
  build: Engine["build"];
  /** Opens a `.sift` file on that engine. */
  open: Engine["open"];
}

/** @internal */
export function toolsiftOn(platform: Platform): Toolsift {
  const start = (options: StartOptions = {}): Promise<Engine> => Engine.start(platform, options);
  let current: Engine | undefined;
  let starting: Promise<Engine> | undefined;
  const shared = async (options: Cancellable = {}): Promise<Engine> => {
    const { signal } = optionsIn(options);
    if (current?.running) return current;
    starting ??= start().finally(() => {
      starting = undefined;
    });
    current = await unlessAborted(starting, signal);
    return current;
  };
  return {
    start,
    build: async (sources, options) => (await shared(options)).build(sources, options),
    open: async (saved, options) => (await shared(options)).open(saved, options),
  };
}
