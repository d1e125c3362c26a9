// One request's I/O. workerd ties streams, fetches and timers to the request that made them, while
// the Go instance runs any request's goroutines whenever it is woken. So Go only queues operations,
// and this runs them in their own request.
import { type Operation, operations } from "./operations.ts";
import type { Env, RequestScope } from "./request.ts";
import type { Replayable } from "./streams.ts";

type Settle = (id: number, value: unknown, error: string) => void;

const TICK_MILLISECONDS = 20;

export class Exchange implements RequestScope {
  reply: BodyInit | null = null;
  hadEffects = false;
  onEnd = (): void => {};
  readonly cleanups: (() => unknown)[] = [];
  private readonly queue: (() => Promise<void>)[] = [];
  private over = false;
  private onLeft = (): void => {};
  private wake = (): void => {};

  constructor(
    readonly request: Request,
    readonly body: Replayable,
    readonly env: Env,
  ) {}

  /** Gives the request's headers, a line each, and settles `id` if the client leaves. */
  begin(settle: Settle, id: number): string {
    this.onLeft = () => settle(id, null, "");
    return Array.from(this.request.headers, ([name, value]) => `${name}:${value}\n`).join("");
  }

  run(settle: Settle, id: number, name: Operation, ...args: unknown[]): void {
    const operation = operations[name] as (scope: RequestScope, ...args: unknown[]) => unknown;
    this.queue.push(async () => {
      let [value, error]: [unknown, string] = [null, ""];
      try {
        value = (await operation(this, ...args)) ?? null;
      } catch (thrown) {
        error = String(thrown);
      }
      if (!this.over) settle(id, value, error);
    });
    this.wake();
  }

  end(): void {
    this.over = true;
    this.onEnd();
    this.wake();
  }

  /** Runs until the end. The ticks drive Go's timers, and show workerd that the request hasn't hung. */
  async keepAlive(tick: () => void): Promise<void> {
    const ticking = setInterval(() => {
      if (this.request.signal.aborted && !this.over) this.onLeft();
      tick();
    }, TICK_MILLISECONDS);
    while (!this.over) {
      // A promise resumes in the request that made it, whichever one resolves it. One from
      // `new Promise` stops doing so once V8 has optimised the function, as test/optimised.js makes it do.
      const { promise, resolve } = Promise.withResolvers<void>();
      this.wake = resolve;
      if (this.queue.length > 0) resolve();
      await promise;
      for (const job of this.queue.splice(0)) void job();
    }
    clearInterval(ticking);
    await Promise.allSettled(this.cleanups.map(async (cleanup) => cleanup()));
  }
}
