import { fail, messageOf } from "./errors.ts";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  buffer(size: number): number;
  call(): number;
}

export interface Reply {
  text: string;
  blob?: Uint8Array<ArrayBuffer>;
  memoryBytes: number;
}

/** Runs the module, on this thread or in a Web Worker. Replies come in the order of their requests. */
export interface Host {
  call(request: string, blobs: Uint8Array[]): Reply | Promise<Reply>;
  stop(): void;
}

// Reports of progress within this time are merged, so that a host has few round trips.
const SLICE_MILLISECONDS = 30;
const PROGRESS = /^\{"job":(\d+),"progress"/;
const BAD_DESCRIPTOR = 8;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

function fillRandomly(bytes: Uint8Array<ArrayBuffer>): void {
  try {
    crypto.getRandomValues(bytes);
  } catch {
    bytes.fill(1); // a Worker has no random numbers at module scope, and these only seed hash tables
  }
}

/** The few WASI functions that the module imports. */
function wasiOf(module: WebAssembly.Module, memory: () => ArrayBuffer, say: (s: string) => void) {
  const calls: Record<string, (...args: never[]) => unknown> = {
    clock_time_get(_clock: number, _precision: bigint, at: number) {
      // Go refuses a clock that reads 0, as a Worker's does at module scope.
      const nanoseconds = BigInt(Math.round(performance.now() * 1e6) + 1);
      new DataView(memory()).setBigUint64(at >>> 0, nanoseconds, true);
    },
    random_get: (at: number, size: number) =>
      fillRandomly(new Uint8Array(memory(), at >>> 0, size)),
    fd_write(_file: number, parts: number, _count: number, written: number) {
      const [at, size = 0] = new Uint32Array(memory(), parts >>> 0, 2);
      say(decoder.decode(new Uint8Array(memory(), at, size)));
      new DataView(memory()).setUint32(written >>> 0, size, true);
    },
    fd_prestat_get: () => BAD_DESCRIPTOR,
    proc_exit() {
      throw new Error("it exited");
    },
  };
  const names = WebAssembly.Module.imports(module).map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [name, calls[name] ?? (() => 0)]));
}

// Go gives the second message if it takes a failure to grow the memory for the address 0.
const OUT_OF_MEMORY = /out of memory|arena already initialized/;

/** Runs the module on this thread. */
export async function hostHere(module: WebAssembly.Module): Promise<Host> {
  let exports: Exports | undefined;
  let said = "";
  let stopped = fail("disposed", "the engine has been disposed of");
  const running = (): Exports => {
    if (!exports) throw stopped;
    return exports;
  };
  const memory = (): ArrayBuffer => running().memory.buffer;
  try {
    const wasi = wasiOf(module, memory, (text) => {
      said = (said + text).slice(0, 300);
    });
    const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: wasi });
    exports = instance.exports as unknown as Exports;
    exports._initialize();
  } catch (error) {
    throw fail("load", `the WebAssembly module can't be started: ${messageOf(error)}`, error);
  }

  function exchange(request: string, blobs: Uint8Array[]): Reply {
    const { buffer, call } = running();
    try {
      for (const part of [encoder.encode(request), ...blobs]) {
        const at = buffer(part.length) >>> 0;
        new Uint8Array(memory()).set(part, at);
      }
      const at = call() >>> 0;
      const [text, textSize, blob, blobSize] = new Uint32Array(memory(), at, 4);
      return {
        text: decoder.decode(new Uint8Array(memory(), text, textSize)),
        blob: blobSize ? new Uint8Array(memory(), blob, blobSize).slice() : undefined,
        memoryBytes: memory().byteLength,
      };
    } catch (error) {
      const why = OUT_OF_MEMORY.test(said) ? "it ran out of memory" : said.split("\n")[0];
      exports = undefined;
      stopped = fail("trap", `the module stopped, with its indexes: ${why || messageOf(error)}`);
      throw stopped;
    }
  }

  return {
    call(request, blobs) {
      const start = performance.now();
      let reply = exchange(request, blobs);
      const stepping = request.startsWith('{"op":"step"');
      while (stepping && performance.now() - start < SLICE_MILLISECONDS) {
        const job = PROGRESS.exec(reply.text)?.[1];
        if (!job) break;
        reply = exchange(`{"op":"step","params":{"job":${job}}}`, []);
      }
      return reply;
    },
    stop() {
      exports = undefined;
    },
  };
}
