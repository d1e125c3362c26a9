// The least host that runs the module in Node.
import { randomFillSync } from "node:crypto";
import { readFileSync } from "node:fs";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  buffer(size: number): number;
  call(): number;
}

interface Response<T> {
  result: T;
  error?: { message: string };
  job?: number;
}

const root = new URL("../../", import.meta.url);
export const moduleBytes: Uint8Array<ArrayBuffer> = readFileSync(
  new URL("wasm/toolsift.wasm", root),
);
export const fastModel: Uint8Array = readFileSync(new URL("core/fastmodel/fast.siftmodel", root));

const compiled = new WebAssembly.Module(moduleBytes);
const encoder = new TextEncoder();
const decoder = new TextDecoder();
const BAD_DESCRIPTOR = 8;

export class Guest {
  private readonly exports: Exports;
  /** The bytes that came with the last response, valid until the next call. */
  blob: Uint8Array = new Uint8Array();

  constructor() {
    const view = (): DataView => new DataView(this.exports.memory.buffer);
    const calls: Record<string, (...args: never[]) => number> = {
      clock_time_get: (_clock: number, _precision: bigint, at: number) => {
        view().setBigUint64(at, process.hrtime.bigint(), true);
        return 0;
      },
      random_get: (at: number, size: number) => {
        randomFillSync(new Uint8Array(this.exports.memory.buffer, at, size));
        return 0;
      },
      fd_prestat_get: () => BAD_DESCRIPTOR,
      proc_exit: (code: number) => {
        throw new Error(`the module exited with code ${code}`);
      },
    };
    const wasi = Object.fromEntries(
      WebAssembly.Module.imports(compiled).map(({ name }) => [name, calls[name] ?? (() => 0)]),
    );
    const instance = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi });
    this.exports = instance.exports as unknown as Exports;
    this.exports._initialize();
  }

  get memoryBytes(): number {
    return this.exports.memory.buffer.byteLength;
  }

  /** Runs an operation to its end. */
  do<T>(op: string, params: object, ...blobs: Uint8Array[]): T {
    let response = this.call<T>(op, params, blobs);
    while (response.job) response = this.call<T>("step", { job: response.job }, []);
    if (response.error) throw new Error(response.error.message);
    return response.result;
  }

  /** Runs an operation that opens a model or an index. */
  open(op: string, params: object, ...blobs: Uint8Array[]): number {
    return this.do<{ handle: number }>(op, params, ...blobs).handle;
  }

  private call<T>(op: string, params: object, blobs: Uint8Array[]): Response<T> {
    const { memory, buffer, call } = this.exports;
    for (const part of [encoder.encode(JSON.stringify({ op, params })), ...blobs]) {
      const at = buffer(part.length) >>> 0;
      new Uint8Array(memory.buffer, at, part.length).set(part);
    }
    const at = call() >>> 0;
    const [text, textSize, blob, blobSize] = new Uint32Array(memory.buffer, at, 4);
    this.blob = new Uint8Array(memory.buffer, blob, blobSize);
    return JSON.parse(decoder.decode(new Uint8Array(memory.buffer, text, textSize)));
  }
}
