import type { Answer, Step } from "./types.ts";

/** A question that is being answered. Await it for the answer, or iterate over it for the steps. */
export type Asking = Promise<Answer> & AsyncIterable<Step>;

/** Writes a `Date` as its day in the local time zone, where JSON would give the day in UTC. */
export function dayOf(now: string | Date = new Date()): string {
  if (!(now instanceof Date)) return now;
  const local = new Date(now.getTime() - 60_000 * now.getTimezoneOffset());
  return local.toJSON()?.slice(0, 10) ?? String(now); // the engine refuses an invalid one
}

export function asking(
  run: (onStep: (step: Step) => void, signal: AbortSignal) => Promise<Answer>,
  given?: AbortSignal,
): Asking {
  const steps: Step[] = [];
  const stop = new AbortController();
  const follow = (): void => stop.abort(given?.reason);
  if (given?.aborted) follow();
  given?.addEventListener("abort", follow);

  let ended = false;
  const wakers: (() => void)[] = [];
  const wake = (): void => {
    for (const waker of wakers.splice(0)) waker();
  };
  const answer = run((step) => {
    steps.push(step);
    wake();
  }, stop.signal).finally(() => {
    given?.removeEventListener("abort", follow);
    ended = true;
    wake();
  });

  async function* iterate(): AsyncGenerator<Step> {
    answer.catch(() => {}); // the loop reports it
    try {
      for (let next = 0; next < steps.length || !ended; ) {
        if (next < steps.length) yield steps[next++] as Step;
        else await new Promise<void>((resolve) => wakers.push(resolve));
      }
      await answer;
    } finally {
      stop.abort(
        new DOMException("The loop over the steps was left, which ends the question", "AbortError"),
      );
    }
  }
  return Object.assign(answer, { [Symbol.asyncIterator]: iterate });
}
