import { type Asking, asking, dayOf } from "./asking.ts";
import {
  type API,
  type CallOptions,
  type OperationReply,
  type OperationRequest,
  send,
} from "./calls.ts";
import { Completion } from "./completion.ts";
import type { Connection, Hooks } from "./connection.ts";
import { embedRequests } from "./context.ts";
import { embedSources } from "./embedding.ts";
import { fail, optionsIn, unlessAborted } from "./errors.ts";
import type { Files } from "./files.ts";
import { Handled } from "./handle.ts";
import { checked, compact, convertingYaml, load, refusePath } from "./sources.ts";
import { Toolbox } from "./toolbox.ts";
import type * as T from "./types.ts";

export interface Opened {
  handle: number;
  info: T.Info;
}

/** Examples, or the JSON Lines that hold them. */
export type Examples = T.Example[] | string | T.Bytes;

/** The operations that give the same answer with or without the index's model. */
const NEEDS_NO_MODEL = new Set(["get", "getMany", "list", "fields", "request"]);

/** Separates the options that JavaScript handles from those that go to the engine. */
function split(options: Hooks): [object, Hooks] {
  const { signal, onProgress, llm, ...params } = optionsIn(options);
  return [llm ? { ...params, llm: true } : params, { signal, onProgress, llm }];
}

const asksForMeaning = ({ mode, vector }: T.SearchOptions): boolean =>
  mode ? mode !== "keyword" : !!vector;

/** Keeps only the key of a hit or a record, since the engine refuses other fields. */
function keyOf(key: string | { id: string; source?: string }): object {
  if (typeof key !== "object" || key === null) return { id: key };
  return "name" in key ? { id: key.id, source: key.source } : key;
}

/**
 * Tools and documents, ready to search. A change takes effect whole or not at all, and changes take
 * turns. Until one has finished, searches see the index as it was.
 */
export class Index extends Handled {
  #info: T.Info;
  #lastChange: Promise<unknown> = Promise.resolve();
  /** Set while the handle is of an index that has keywords alone. */
  #completion?: Completion;

  /** @internal */
  constructor(
    connection: Connection,
    { handle, info }: Opened,
    private readonly files: Files,
    private readonly openReader: (
      reader: T.AskOptions["reader"],
      work: T.LongWork,
    ) => Promise<number | undefined>,
    private readonly embed?: T.Embedder,
  ) {
    super("index", connection, handle);
    this.#info = info;
  }

  get info(): T.Info {
    return this.#info;
  }

  /** @internal Answers by keywords until `open` has given the same index with its model. */
  completedBy(open: (work: T.LongWork) => Promise<Opened>): this {
    this.#completion = new Completion(async ({ onProgress }) => {
      await this.whileLive(async (signal) => {
        const { handle, info } = await open({ signal, onProgress });
        this.swap(handle);
        signal.throwIfAborted();
        [this.#info, this.#completion] = [info, undefined];
      });
    });
    return this;
  }

  /** With `keywordsFirst`, waits until searches use the model. If that has failed, this tries again. */
  async ready(work: T.LongWork = {}): Promise<void> {
    optionsIn(work, ["signal", "onProgress"]);
    await this.#completion?.wait(work);
  }

  /** Ranks the records for a request. */
  async search(query: string, options: T.SearchOptions = {}): Promise<T.Result> {
    const [params, hooks] = split(options);
    if (this.#completion && !asksForMeaning(options)) {
      const why = options.mode ? {} : { provisional: this.#completion.reason };
      const request = { ...params, query, mode: "keyword", vector: undefined };
      return { ...(await super.run<T.Result>("search", request, hooks)).result, ...why };
    }
    const vector = options.mode === "keyword" ? undefined : await this.vectorOf(query, options);
    return (await this.run<T.Result>("search", { ...params, query, vector }, hooks)).result;
  }

  /** Answers a question about the documents. Await it, or iterate over its steps. */
  ask(question: string, options: T.AskOptions = {}): Asking {
    return asking(async (onStep, signal) => {
      const [params, hooks] = split({ ...optionsIn(options), signal });
      const vector = await this.vectorOf(question, { ...options, signal });
      const reader = await this.openReader(options.reader, hooks);
      const now = dayOf(options.now);
      const request = { ...params, question, vector, reader, now, stream: true };
      return (await this.run<T.Answer>("ask", request, { ...hooks, onStep })).result;
    }, options?.signal);
  }

  /** The agent's tools, for a loop of your own. With an LLM, `filter` also takes plain words. */
  async toolbox(options: { llm?: T.LLM } = {}): Promise<Toolbox> {
    const { llm } = optionsIn(options, ["llm"]);
    type OpenedToolbox = { handle: number; info: T.ToolDefinition[] };
    const { handle, info } = (await this.run<OpenedToolbox>("toolbox", { llm: !!llm })).result;
    return new Toolbox(this.connection, handle, info, llm, this.embed);
  }

  /** Adds, replaces and removes records. Only new and changed ones are embedded. */
  async update(change: T.Change, work: T.LongWork = {}): Promise<T.Info> {
    const { replace = [], upsert = [], remove, ...removals } = change;
    if (Array.isArray(change))
      throw fail("invalid", "a change is { replace, upsert, remove, removeSources }");
    await this.inTurn(work, async () => {
      const [replacing, adding] = await Promise.all([
        load(this.files, checked(replace), work),
        load(this.files, checked(upsert), work),
      ]);
      const sources = [...replacing, ...adding];
      const described = sources.map((source) => source.described);
      const lists = { replace: described.splice(0, replacing.length), upsert: described };
      const keys = Array.isArray(remove) ? remove.map(keyOf) : remove;
      await convertingYaml(this.connection, sources, async () => {
        if (this.embed) await embedSources(this.connection, this.embed, sources, work, this.handle);
        const files = sources.map(({ file }) => file);
        await this.apply("update", { ...removals, remove: keys, ...lists }, work, files);
      });
    });
    return this.info;
  }

  /** Learns to rewrite queries, from examples of the tools that they need. */
  async align(examples: Examples, options: T.AlignOptions = {}): Promise<T.Alignment> {
    return (await this.teach<{ alignment: T.Alignment }>("align", examples, options)).alignment;
  }

  /** The examples that the index was taught, oldest first. */
  async examples(options: T.ExamplesOptions = {}): Promise<T.StoredExample[]> {
    return (await this.run<T.StoredExample[]>("examples", ...split(options))).result;
  }

  /** Trains the built-in policy of `ask`. */
  async train(examples: Examples, options: T.TrainOptions = {}): Promise<T.Training> {
    return (await this.teach<{ training: T.Training }>("train", examples, options)).training;
  }

  async evaluate(examples: Examples, options: T.EvaluateOptions = {}): Promise<T.Evaluation> {
    const reader = await this.openReader(optionsIn(options).reader, options);
    const withReader = { ...options, reader };
    return this.study("evaluate", examples, withReader);
  }

  /** Preference pairs that teach an LLM to rewrite, in TRL's DPO format. */
  pairs(examples: Examples, options: T.SampleOptions = {}): Promise<T.JsonObject[]> {
    return this.study("pairs", examples, options);
  }

  /** Episodes that teach an LLM the agent's tools, in TRL's SFT format. */
  trajectories(examples: Examples, options: T.SampleOptions = {}): Promise<T.JsonObject[]> {
    return this.study("trajectories", examples, options);
  }

  /** What the index has learned, as JSON. */
  async exportPolicy(): Promise<string> {
    return new TextDecoder().decode((await this.run("exportPolicy")).blob);
  }

  async applyPolicy(policy: T.Data, work: T.LongWork = {}): Promise<void> {
    await this.change("applyPolicy", work, async () => [{}, await this.files.read(policy, work)]);
  }

  async removePolicy(): Promise<void> {
    await this.change("removePolicy", {}, async () => [{}]);
  }

  /** One record. A key, such as a hit, is needed only if several sources have the id. */
  async get(key: string | T.Key): Promise<T.StoredRecord> {
    return (await this.run<T.StoredRecord>("get", keyOf(key))).result;
  }

  /** Many records in one call, in the order of their keys. */
  async getMany(keys: readonly (string | T.Key)[]): Promise<T.StoredRecord[]> {
    if (!Array.isArray(keys)) throw fail("invalid", "getMany takes a list of ids or keys");
    return (await this.run<T.StoredRecord[]>("getMany", { keys: keys.map(keyOf) })).result;
  }

  /** Runs an OpenAPI operation. Any status is a reply; it rejects only if there is none. */
  async call(key: string | T.Key, input: object, options: CallOptions): Promise<OperationReply> {
    const known = ["url", "headers", "credentials", "responseBytes", "signal"];
    const { url, headers, credentials } = optionsIn(options, known);
    return send(await this.request(key, input, { url, headers, credentials }), options);
  }

  /** The request that `call` would send, for a client of your own. */
  async request(key: string | T.Key, input: object, api: API): Promise<OperationRequest> {
    const settings = optionsIn(api, ["url", "headers", "credentials"]);
    const params = { ...keyOf(key), ...settings, arguments: input };
    return (await this.run<OperationRequest>("request", params)).result;
  }

  /** Records in order of id. A limit of 0, the default, means all. */
  async list(options: { offset?: number; limit?: number } = {}): Promise<T.StoredRecord[]> {
    const { offset = 0, limit = 0 } = optionsIn(options, ["offset", "limit"]);
    return (await this.run<T.StoredRecord[]>("list", { offset, limit })).result;
  }

  async fields(): Promise<T.Field[]> {
    return (await this.run<T.Field[]>("fields")).result;
  }

  /** The index as a `.sift` file, which `open` and every other host read. */
  async save(work: T.LongWork = {}): Promise<Uint8Array<ArrayBuffer>> {
    return (await this.run("save", {}, optionsIn(work))).blob;
  }

  /** @internal Waits for the model, so that nothing is changed, learned or saved without vectors. */
  protected override async run<R>(
    op: string,
    params?: object,
    hooks?: Hooks,
    blobs?: Uint8Array[],
  ) {
    if (this.#completion && !NEEDS_NO_MODEL.has(op)) await this.#completion.wait(hooks ?? {});
    return super.run<R>(op, params, hooks, blobs);
  }

  private async vectorOf(
    query: string,
    { vector, context, signal }: Pick<T.SearchOptions, "vector" | "context" | "signal">,
  ): Promise<number[] | undefined> {
    if (vector) return compact(vector);
    if (!this.embed || !this.info.dims || !query?.trim?.()) return undefined;
    return (await embedRequests(this.embed, [{ query, context }], { signal }))[0];
  }

  private async examplesOf(given: Examples, work: T.LongWork): Promise<object[]> {
    let examples = given as T.Example[];
    if (Array.isArray(given)) {
      const listOf = (value?: string | string[]) => (typeof value === "string" ? [value] : value);
      examples = given.map(
        ({
          id,
          query,
          gold,
          any,
          steps,
          context,
          style,
          answer,
          values,
          groups,
          now,
          type,
          vector,
        }) => ({
          ...{ id: id?.toString(), query, steps, style, answer, values, groups, now, type },
          ...{ gold: listOf(gold), any: listOf(any), context: listOf(context) },
          vector: vector && compact(vector),
        }),
      );
    } else {
      refusePath(given);
      const file = [await this.files.read(given, work)];
      const params = { label: "examples" };
      examples = (await this.connection.run<T.Example[]>("readExamples", params, {}, file)).result;
    }
    if (!this.embed) return examples;
    const vectors = await embedRequests(this.embed, examples, work);
    return examples.map((example, i) => ({ ...example, vector: example.vector ?? vectors[i] }));
  }

  private async study<R>(op: string, given: Examples, options: Hooks): Promise<R> {
    const [params, hooks] = split(options);
    const examples = await this.examplesOf(given, hooks);
    return (await this.run<R>(op, { ...params, examples }, hooks)).result;
  }

  private teach<R>(op: string, given: Examples, options: Hooks): Promise<R> {
    const [params, hooks] = split(options);
    return this.change<R>(op, hooks, async () => [
      { ...params, examples: await this.examplesOf(given, hooks) },
    ]);
  }

  private change<R>(
    op: string,
    hooks: Hooks,
    prepare: () => Promise<[params: object, ...files: Uint8Array[]]>,
  ): Promise<R> {
    return this.inTurn(hooks, async () => {
      const [params, ...files] = await prepare();
      return this.apply<R>(op, params, hooks, files);
    });
  }

  private async apply<R>(
    op: string,
    params: object,
    hooks: Hooks,
    files: Uint8Array[],
  ): Promise<R> {
    const { result } = await this.run<Opened & R>(op, params, hooks, files);
    this.swap(result.handle);
    this.#info = result.info;
    return result;
  }

  private inTurn<R>(hooks: Hooks, change: () => Promise<R>): Promise<R> {
    const before = this.#lastChange;
    const result = before.then(change, change);
    result.catch(() => {});
    this.#lastChange = result;
    // A change that has begun is stopped between its steps, so that it can't both reject and take effect.
    return unlessAborted(
      before.catch(() => {}),
      hooks.signal,
    ).then(() => result);
  }
}
