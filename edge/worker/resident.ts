// One running instance of the Go program.
import "./dist/wasm_exec.js";
import index from "./dist/index.bin";
import model from "./dist/model.bin";
import reader from "./dist/reader.bin";
import program from "./dist/worker.wasm";
import type { Exchange } from "./exchange.ts";
import type { Env } from "./request.ts";
import { restore } from "./snapshot.ts";

export class Resident {
  alive = true;
  ranOutOfMemory = false;
  private readonly go = new Go();
  private readonly binding: { handleRequest?(request: object): Promise<Response> } = {};
  private readonly serving = new Map<Exchange, () => void>();
  private timerAt = Number.POSITIVE_INFINITY;

  constructor(env: Env) {
    const { go } = this;
    const { gojs } = go.importObject;
    // A timer of the platform's would die with the request that happened to set it.
    gojs["runtime.scheduleTimeoutEvent"] = (sp) => {
      this.timerAt = Date.now() + Number(go.mem.getBigInt64((sp >>> 0) + 8, true));
    };
    gojs["runtime.clearTimeoutEvent"] = () => {
      this.timerAt = Number.POSITIVE_INFINITY;
    };
    gojs["runtime.wasmWrite"] = (sp) => this.recordCrashOutput(sp >>> 0);
    const resume = go._resume.bind(go);
    go._resume = () => {
      try {
        if (this.alive) resume();
      } catch (trap) {
        this.die(String(trap));
      }
    };
    go.exit = () => this.die(this.crashOutput);

    const instance = new WebAssembly.Instance(program, { gojs, workers: { ready() {} } });
    const host = {
      index: new Uint8Array(index),
      model: new Uint8Array(model),
      reader: new Uint8Array(reader),
      memoryBytes: () => (instance.exports.mem as WebAssembly.Memory).buffer.byteLength,
      /** Go puts its own here, which runs main to the end of its set-up. */
      start(): void {},
    };
    // syumai/workers looks for these two.
    Object.assign(globalThis, { context: { env, binding: this.binding, host } });
    restore(go, program, instance);
    host.start();
  }

  private crashOutput = "";

  /** Collects what the Go runtime prints when it crashes. */
  private recordCrashOutput(sp: number): void {
    const { mem } = this.go;
    const text = new Uint8Array(
      mem.buffer,
      mem.getUint32(sp + 16, true),
      mem.getInt32(sp + 24, true),
    );
    if (this.crashOutput.length < 4000) this.crashOutput += new TextDecoder().decode(text);
  }

  private die(cause: string): void {
    if (!this.alive) return;
    this.alive = false;
    // Go says the other two when it is the garbage collector's own records that don't fit.
    this.ranOutOfMemory = /out of memory|cannot allocate memory|arena already initialized/.test(
      cause,
    );
    console.error(JSON.stringify({ level: "ERROR", msg: "the Go instance died", error: cause }));
    for (const [exchange, abandon] of this.serving) {
      abandon();
      exchange.end();
    }
  }

  fireTimer(): void {
    if (Date.now() < this.timerAt) return;
    this.timerAt = Number.POSITIVE_INFINITY;
    this.go._resume();
  }

  /** Resolves to undefined if the instance dies before it answers. */
  async handle(exchange: Exchange): Promise<Response | undefined> {
    const { url, method } = exchange.request;
    // Not `new Promise`: see Exchange.keepAlive.
    const { promise, resolve, reject } = Promise.withResolvers<Response | undefined>();
    this.serving.set(exchange, () => resolve(undefined));
    exchange.onEnd = () => this.serving.delete(exchange);
    const refused = (error: unknown): void => {
      exchange.end();
      reject(error);
    };
    const answered = this.binding.handleRequest?.({ url, method, headers: [], body: exchange });
    if (!answered) {
      exchange.end();
      return undefined;
    }
    answered.then(resolve, refused);
    const head = await promise;
    return head && new Response(exchange.reply, head);
  }
}
