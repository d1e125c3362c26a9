export type ErrorCode =
  | "invalid" // malformed input or options
  | "limit" // input past a stated limit
  | "corrupt" // a damaged index or model file
  | "mismatch" // another model or format version than the one needed
  | "not_found" // no such record, source or set
  | "yaml" // the module's request to convert a source, which the package answers itself
  | "no_parser" // the module's request for the parser's weights, which the package also answers
  | "load" // the module, a model or a file couldn't be fetched or started
  | "endpoint" // the endpoint of an LLM, an embedder or an API failed
  | "trap" // the module stopped, and its indexes are lost
  | "disposed";

export interface Failure {
  code: ErrorCode;
  message: string;
  source?: string;
  line?: number;
  column?: number;
}

/** Every failure of Toolsift. A cancelled call rejects with its signal's reason instead. */
export class ToolsiftError extends Error {
  override readonly name = "ToolsiftError";
  readonly code: ErrorCode;
  readonly source?: string;
  readonly line?: number;
  readonly column?: number;

  constructor({ code, message, source, line, column }: Failure, cause?: unknown) {
    const place = [source, line && `line ${line}${column ? `, column ${column}` : ""}`];
    super([...place, message].filter(Boolean).join(": "), cause ? { cause } : undefined);
    this.code = code;
    this.source = source;
    this.line = line;
    this.column = column;
  }
}

export const fail = (code: ErrorCode, message: string, cause?: unknown): ToolsiftError =>
  new ToolsiftError({ code, message }, cause);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Settles as the work does, or as soon as the signal aborts, whether or not the work heeds it. */
export function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
  });
}

/** Checks options from JavaScript, where types don't. */
export function optionsIn<O extends object>(options: O, known?: string[]): O {
  if (typeof options !== "object" || options === null)
    throw fail("invalid", "options must be an object");
  const stray = known && Object.keys(options).find((key) => !known.includes(key));
  if (stray)
    throw fail("invalid", `there is no option "${stray}" here; there are ${known.join(", ")}`);
  const { signal } = options as { signal?: unknown };
  if (signal && !(signal instanceof AbortSignal))
    throw fail("invalid", "signal must be an AbortSignal");
  return options;
}
