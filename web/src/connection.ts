import { type Failure, fail, messageOf, ToolsiftError, unlessAborted } from "./errors.ts";
import type { Host } from "./guest.ts";
import { parseResponse } from "./response.ts";
import type { LLM, LLMReply, LLMRequest, LongWork, Progress, Step, ToolCall } from "./types.ts";

export interface Hooks extends LongWork {
  llm?: LLM;
  /** The lifetime of the engine or index that the work is for. */
  owner?: Lifetime;
  onStep?: (step: Step) => void;
}

interface Response<T> {
  result: T;
  error?: Failure;
  job?: number;
  progress?: Progress;
  step?: Step;
  llm?: LLMRequest;
}

const YIELD_MILLISECONDS = 25;

async function replyTo(request: LLMRequest, { llm, signal }: Hooks): Promise<object> {
  try {
    const said = await unlessAborted(Promise.resolve(llm?.(request, { signal })), signal);
    const reply: LLMReply & { role?: string; tool_calls?: ToolCall[] } =
      typeof said === "object" ? said : { content: said };
    const { role, content, tool_calls, toolCalls = tool_calls, ...rest } = reply;
    const { tokens, truncated, extra, ...others } = rest;
    if (typeof (content ?? (toolCalls && "")) !== "string")
      throw new Error(
        "an llm must return a string, or { content, toolCalls } with a string as content",
      );
    // A reply with a role is the provider's message itself, so its other fields are the provider's.
    const own = role ? { ...others, ...extra } : extra;
    return { reply: { content, toolCalls, tokens, truncated, extra: own } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Signals that an engine or index was disposed of. In a Worker, an AbortSignal would belong to one request. */
export class Lifetime {
  readonly watchers = new Set<AbortController>();
  #reason?: ToolsiftError;

  end(what: string): void {
    this.#reason ??= fail("disposed", `the ${what} has been disposed of`);
    for (const watcher of this.watchers) watcher.abort(this.#reason);
  }

  check(): void {
    if (this.#reason) throw this.#reason;
  }
}

/** Gives work a signal that also aborts when one of the lives ends. */
async function whileLive<T>(
  lives: Lifetime[],
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (const life of lives) life.check();
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  signal?.addEventListener("abort", abort);
  for (const life of lives) life.watchers.add(stop);
  try {
    return await work(stop.signal);
  } finally {
    signal?.removeEventListener("abort", abort);
    for (const life of lives) life.watchers.delete(stop);
  }
}

/** Refuses values that JSON would silently drop, since a dropped filter lets everything through. */
function refusingLoss(key: string, value: unknown): unknown {
  const type = [Function, RegExp, Map, Set, Promise].find((type) => value instanceof type);
  if (!type) return value;
  const advice = key === "filter" ? `, such as { deny: ["delete_*"] }` : "";
  throw fail("invalid", `"${key}" can't be a ${type.name}; give plain data${advice}`);
}

/** Sends protocol requests to the host that runs the module. */
export class Connection {
  memoryBytes = 0;
  /** False once the host has failed or been stopped. */
  alive = true;

  readonly #life = new Lifetime();

  #parser?: Promise<void>;

  constructor(
    private readonly host: Host,
    private readonly loadParser: () => Promise<void>,
  ) {}

  /** Runs an operation to its end. */
  async run<T>(op: string, params: object, hooks: Hooks = {}, blobs: Uint8Array[] = []) {
    hooks.signal?.throwIfAborted();
    const lives = hooks.owner ? [hooks.owner, this.#life] : [this.#life];
    const check = (): void => {
      hooks.signal?.throwIfAborted();
      for (const life of lives) life.check();
    };
    let rested = performance.now();
    let { response, blob } = await this.call<T>(op, params, blobs).catch(async (error) => {
      if (error?.code !== "no_parser") throw error;
      await unlessAborted(this.parser(), hooks.signal);
      check();
      return this.call<T>(op, params, blobs);
    });
    for (let job = response.job; job; job = response.job) {
      try {
        if (response.progress) hooks.onProgress?.(response.progress);
        if (response.step) hooks.onStep?.(response.step);
        check();
        const { llm } = response;
        const outcome =
          llm &&
          (await whileLive(lives, hooks.signal, (signal) => replyTo(llm, { ...hooks, signal })));
        // A pause lets the page paint, and lets an abort take effect.
        if (performance.now() - rested > YIELD_MILLISECONDS) {
          await new Promise((resolve) => setTimeout(resolve));
          rested = performance.now();
        }
        check();
        ({ response, blob } = await this.call<T>("step", { job, ...outcome }, []));
      } catch (error) {
        await this.close(job);
        throw error;
      }
    }
    return { result: response.result, blob: blob ?? new Uint8Array() };
  }

  /** Runs work outside the module, with a signal that aborts when the engine or the owner is disposed of. */
  whileLive<T>(work: (signal: AbortSignal) => Promise<T>, owner?: Lifetime): Promise<T> {
    return whileLive(owner ? [owner, this.#life] : [this.#life], undefined, work);
  }

  /** Frees a handle. One whose engine has stopped is free already. */
  async close(handle: number): Promise<void> {
    await this.call("close", { handle }, []).catch(() => {});
  }

  stop(): void {
    this.alive = false;
    this.#life.end("engine");
    this.host.stop();
  }

  /** The weights are loaded once. A download goes on if one caller gives up, and is tried again if it fails. */
  private parser(): Promise<void> {
    this.#parser ??= this.loadParser().catch((error) => {
      this.#parser = undefined;
      throw error;
    });
    return this.#parser;
  }

  private async call<T>(op: string, params: object, blobs: Uint8Array[]) {
    const request = JSON.stringify({ op, params }, refusingLoss);
    let response: Response<T>;
    let blob: Uint8Array<ArrayBuffer> | undefined;
    try {
      const reply = await this.host.call(request, blobs);
      response = parseResponse(reply.text);
      [blob, this.memoryBytes] = [reply.blob, reply.memoryBytes];
    } catch (error) {
      this.alive = false;
      throw error;
    }
    if (response.error) throw new ToolsiftError(response.error);
    return { response, blob };
  }
}
