// Builds an index of sources that have been read, or takes it from the browser's cache.
import { canCache, digestOf, recall, remember } from "./cache.ts";
import type { Connection } from "./connection.ts";
import { embedSources } from "./embedding.ts";
import type { File } from "./files.ts";
import type { Opened } from "./search-index.ts";
import { convertingYaml, type Loaded, type Sources, withAdvice } from "./sources.ts";
import type { Embedder, LongWork } from "./types.ts";

/** @internal */
export interface OpenModel {
  handle: number;
  info?: { fingerprint: string };
}

/** @internal */
export class Draft {
  /** As they were given, since a build converts YAML in place. */
  readonly #files: File[];
  readonly #cacheName?: string;

  constructor(
    private readonly connection: Connection,
    private readonly given: Sources,
    private readonly sources: Loaded[],
    cache?: string,
    private readonly embed?: Embedder,
  ) {
    this.#files = sources.map(({ file }) => file);
    if (cache && canCache()) this.#cacheName = `index ${cache}`;
  }

  async build({ handle: model, info }: OpenModel, work: LongWork): Promise<Opened> {
    const name = this.#cacheName;
    if (!name) return this.#build({ model }, work);
    const stamp = await this.#stamp(info?.fingerprint);
    const kept = await recall(name, stamp, (file) => this.#run("open", { model }, work, [file]));
    if (kept) return kept;
    const built = await this.#build({ model }, work);
    const { blob } = await this.connection.run("save", { index: built.handle });
    await remember(name, stamp, blob);
    return built;
  }

  /** An index to search without the model. It is the cached one, if that has this model's fingerprint. */
  async keywordsOnly(fingerprint: string | undefined, work: LongWork): Promise<Opened> {
    const name = this.#cacheName;
    const open = (file: File) => this.#run("open", {}, work, [file]);
    const kept = name && (await recall(name, await this.#stamp(fingerprint), open));
    return kept || this.#build({ dropVectors: true }, work);
  }

  async #build(params: object, work: LongWork): Promise<Opened> {
    const { connection, embed, sources } = this;
    try {
      return await convertingYaml(connection, sources, async () => {
        if (embed) await embedSources(connection, embed, sources, work);
        const described = sources.map(({ described }) => described);
        const files = sources.map(({ file }) => file);
        return this.#run("build", { ...params, sources: described }, work, files);
      });
    } catch (error) {
      throw withAdvice(error, this.given);
    }
  }

  #stamp(fingerprint?: string): Promise<string> {
    const settings = [this.sources.map(({ described }) => described), fingerprint, !!this.embed];
    return digestOf([new TextEncoder().encode(JSON.stringify(settings)), ...this.#files]);
  }

  async #run(op: string, params: object, work: LongWork, files: File[]): Promise<Opened> {
    return (await this.connection.run<Opened>(op, params, work, files)).result;
  }
}
