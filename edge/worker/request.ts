// What an operation may use of the request that it runs in.
export interface Env {
  INDEXES: R2Bucket;
  AI: { run(model: string, inputs: object): Promise<unknown> };
}

export interface RequestScope {
  readonly env: Env;
  /** The body of the response. */
  reply: BodyInit | null;
  /** The request has written or called something, so it must not be repeated. */
  hadEffects: boolean;
  /** These run when the request ends, for example to close a stream that is still open. */
  readonly cleanups: (() => unknown)[];
}
