/// <reference lib="esnext.disposable" preserve="true" />
import { canCache, recall, remember } from "./cache.ts";
import { Connection } from "./connection.ts";
import { Draft, type OpenModel } from "./draft.ts";
import { fail, messageOf, optionsIn, unlessAborted } from "./errors.ts";
import { type File, Files, isBytes, type Platform } from "./files.ts";
import { hostHere } from "./guest.ts";
import { missingPrecise } from "./precise.ts";
import { hostIn } from "./remote.ts";
import { Index, type Opened } from "./search-index.ts";
import { type Loaded, listOf, load, type Sources } from "./sources.ts";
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
  /** Gives the index before its model has arrived. Until then it searches by keywords: see `Index.ready`. */
  keywordsFirst?: boolean;
}

export interface BuildOptions extends LongWork {
  /** `"fast"` by default. */
  model?: Model;
  /** A name to keep the index under in the browser. It is opened from there until the sources change. */
  cache?: string;
  /** Gives the index before its model has arrived. Until then it searches by keywords: see `Index.ready`. */
  keywordsFirst?: boolean;
}

const PROTOCOL = 1;
// The fingerprint of the package's fast model, so that a cache never serves an older release's.
export const FAST_FINGERPRINT = "d502244419b01dc3";

interface ModelEntry {
  opening: Promise<OpenModel>;
  watchers: Set<LongWork>;
  isOpen: boolean;
}

const isFile = (model: Model): model is Bytes | string =>
  model !== "none" && typeof model !== "function";

const keyOf = (model: Bytes | string): unknown => (model instanceof URL ? model.href : model);

/** The caller may use its bytes again before they are read for the second time. */
const copied = (sources: Loaded[]): Loaded[] =>
  sources.map((source) => ({ ...source, file: source.file.slice() }));

const embedderOf = (model?: Model): Embedder | undefined =>
  typeof model === "function" ? model : undefined;

/** One running module. Its indexes share its memory and its models. */
export class Engine {
  readonly #models = new Map<unknown, ModelEntry>();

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
      keywordsFirst,
      ...work
    } = optionsIn(options, ["model", "cache", "keywordsFirst", "signal", "onProgress"]);
    const embed = embedderOf(model);
    const goesAhead = keywordsFirst && this.arrivesLater(model);
    // An index that goes ahead doesn't share the network with its model.
    const [loaded] = await Promise.all([
      load(this.files, listOf(sources), work),
      goesAhead || this.model(model, work),
    ]);
    const draft = new Draft(
      this.connection,
      sources,
      goesAhead ? copied(loaded) : loaded,
      cache,
      embed,
    );
    const build = async (work: LongWork) => draft.build(await this.model(model, work), work);
    if (!goesAhead) return this.indexOf(await build(work), embed);
    const fingerprint = model === "fast" ? FAST_FINGERPRINT : undefined;
    return this.indexOf(await draft.keywordsOnly(fingerprint, work)).completedBy(build);
  }

  /** Opens a `.sift` file, from its bytes or its URL. */
  async open(saved: Bytes | string, options: OpenOptions = {}): Promise<Index> {
    const known = ["model", "keywordsFirst", "signal", "onProgress"];
    const { model, keywordsFirst, ...work } = optionsIn(options, known);
    const read = await this.files.read(this.locate(saved), work);
    // The caller may use its bytes again before the model has arrived.
    const file = keywordsFirst ? read.slice() : read;
    const open = async (model: Model, work: LongWork): Promise<Opened> => {
      const { handle } = await this.model(model, work);
      return (await this.connection.run<Opened>("open", { model: handle }, work, [file])).result;
    };
    const given = typeof model === "function" ? undefined : model;
    if (given && !(keywordsFirst && this.arrivesLater(given)))
      return this.indexOf(await open(given, work));

    // Only the file can say which model it needs, and keywords alone shouldn't fetch one.
    const bare = this.indexOf(await open("none", work), embedderOf(model));
    const needed = bare.info.model?.name;
    if (!given && !needed && (model || !bare.info.dims)) return bare;
    const chosen = model ? given : ["fast", "precise"].find((name) => name === needed);
    const goesAhead = keywordsFirst && needed && chosen && this.arrivesLater(chosen);
    if (goesAhead) return bare.completedBy((work) => open(chosen, work));
    bare.dispose();
    if (chosen) return this.indexOf(await open(chosen, work));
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

  private indexOf(opened: Opened, embed?: Embedder): Index {
    return new Index(this.connection, opened, this.files, this.openReader, embed);
  }

  /** Whether the model is a file that isn't open yet, and that can arrive after the call has ended. */
  private arrivesLater(model: Model): boolean {
    if (this.files.platform.endsWorkWithRequest) return false;
    return isFile(model) && !this.#models.get(keyOf(model))?.isOpen;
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
    if (!isFile(model)) return Promise.resolve({ handle: 0 });
    const key = keyOf(model);
    const entry = this.#models.get(key) ?? this.startOpening(model, checkSize);
    entry.watchers.add(work);
    return unlessAborted(entry.opening, work.signal).finally(() => entry.watchers.delete(work));
  }

  private startOpening(model: Bytes | string, checkSize?: (bytes: number) => void): ModelEntry {
    const watchers = new Set<LongWork>();
    const onProgress: LongWork["onProgress"] = (progress) => {
      checkSize?.(Math.max(progress.done, progress.total));
      for (const watcher of watchers) watcher.onProgress?.(progress);
    };
    const opening = this.openModel(model, { onProgress });
    const entry: ModelEntry = { opening, watchers, isOpen: false };
    this.#models.set(keyOf(model), entry);
    opening.then(
      () => Object.assign(entry, { isOpen: true }),
      () => this.#models.delete(keyOf(model)),
    );
    return entry;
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
      return open(await this.download(place, work));
    const kept = await recall(name, stamp, open);
    if (kept) return kept;
    const file = await this.download(place, work);
    const opened = await open(file);
    await remember(name, stamp, file);
    return opened;
  }

  /** Reads a file that callers share, so only disposing of the engine stops it. */
  private download(place: Bytes, { onProgress }: LongWork): Promise<File> {
    // A Cloudflare Worker can't make a signal at module scope, where it may open its bundled model.
    if (!(place instanceof URL)) return this.files.read(place, { onProgress });
    return this.connection.whileLive((signal) => this.files.read(place, { signal, onProgress }));
  }

  private async readPrecise(work: LongWork): Promise<File> {
    const place = await this.files.platform.preciseModel();
    return this.download(place, work).catch((error) => {
      if (place.protocol === "file:" || !this.running) throw error;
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
