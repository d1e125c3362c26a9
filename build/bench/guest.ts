// The protocol over the package's own host, with no promises in the way.
import { readFileSync } from "node:fs";
import { type Host, hostHere, type Reply } from "../../web/src/guest.ts";

const root = new URL("../../", import.meta.url);
export const moduleBytes: Uint8Array<ArrayBuffer> = readFileSync(
  new URL("wasm/toolsift.wasm", root),
);
export const fastModel: Uint8Array = readFileSync(new URL("core/fastmodel/fast.siftmodel", root));
export const parserFile: Uint8Array = readFileSync(
  new URL("core/internal/agent/parser/default.bin", root),
);

const compiled = new WebAssembly.Module(moduleBytes);

export class Guest {
  /** The bytes that came with the last response. */
  blob: Uint8Array = new Uint8Array();
  memoryBytes = 0;

  private constructor(private readonly host: Host) {}

  static async start(): Promise<Guest> {
    return new Guest(await hostHere(compiled));
  }

  /** Runs an operation to its end. */
  do<T>(op: string, params: object, ...blobs: Uint8Array[]): T {
    for (let request = { op, params }; ; blobs = []) {
      const reply = this.host.call(JSON.stringify(request), blobs) as Reply;
      const { result, error, job } = JSON.parse(reply.text);
      [this.blob, this.memoryBytes] = [reply.blob ?? this.blob, reply.memoryBytes];
      if (error) throw new Error(error.message);
      if (!job) return result;
      request = { op: "step", params: { job } };
    }
  }

  /** Runs an operation that opens a model or an index. */
  open(op: string, params: object, ...blobs: Uint8Array[]): number {
    return this.do<{ handle: number }>(op, params, ...blobs).handle;
  }
}
