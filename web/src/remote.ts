import { fail, ToolsiftError } from "./errors.ts";
import type { Host, Reply } from "./guest.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

interface Waiting {
  resolve(reply: Reply): void;
  reject(error: ToolsiftError): void;
}

/** Runs the module in a Web Worker whose script is worker.js. */
export async function hostIn(
  worker: Worker,
  module: WebAssembly.Module,
  timeout: number,
): Promise<Host> {
  const waiting: Waiting[] = [];
  let stopped: ToolsiftError | undefined;
  const stop = (error: ToolsiftError): void => {
    stopped ??= error;
    worker.terminate();
    for (const { reject } of waiting.splice(0)) reject(stopped);
  };
  const send = (message: ToWorker): Promise<Reply> =>
    new Promise((resolve, reject) => {
      if (stopped) throw stopped;
      worker.postMessage(message);
      waiting.push({ resolve, reject });
    });
  const failed = (why: string): void =>
    stop(fail("load", `the Web Worker ${why}; check its URL, and a CSP's worker-src`));

  worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
    if (data.failure) stop(new ToolsiftError(data.failure));
    else waiting.shift()?.resolve(data.reply as Reply);
  });
  worker.addEventListener("error", ({ message }) =>
    failed(`failed${message ? `: ${message}` : ""}`),
  );
  const timer = setTimeout(() => failed(`didn't start within ${timeout} ms`), timeout);
  await send({ module }).finally(() => clearTimeout(timer));
  return {
    call: (request, blobs) => send({ request, blobs }),
    stop: () => stop(fail("disposed", "the engine has been disposed of")),
  };
}
