// The script of the Web Worker. The page compiles the module, and sends it first.
import { type Failure, messageOf, ToolsiftError } from "./errors.ts";
import { type Host, hostHere, type Reply } from "./guest.ts";

export type ToWorker = { module: WebAssembly.Module } | { request: string; blobs: Uint8Array[] };
export type FromWorker = { reply?: Reply; failure?: Failure };

let host: Host;

const send = (message: FromWorker): void =>
  postMessage(message, { transfer: message.reply?.blob ? [message.reply.blob.buffer] : [] });

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if ("module" in data) host = await hostHere(data.module);
    send("module" in data ? {} : { reply: await host.call(data.request, data.blobs) });
  } catch (error) {
    const code = error instanceof ToolsiftError ? error.code : "trap";
    send({ failure: { code, message: messageOf(error) } });
  }
});

addEventListener("messageerror", () =>
  send({ failure: { code: "load", message: "the Web Worker couldn't read a message" } }),
);
