const ROUNDS = 3;
// A short job is run again until this much time has passed, so that one hiccup can't decide it.
const MIN_MILLISECONDS = 500;

// V8 optimises a function only once it has run for a while, which a slow job reaches in its first round.
const WARM_MILLISECONDS = 5000;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export const duration = (time: number): string =>
  time < 1000 ? `${Number(time.toPrecision(3))} ms` : `${Number((time / 1000).toPrecision(3))} s`;

export async function timed(work: () => unknown): Promise<number> {
  const times: number[] = [];
  // Only once, since V8 goes on sweeping the peers' large heaps through the whole of a short job.
  globalThis.gc?.();
  do {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  } while (times.reduce((a, b) => a + b) < MIN_MILLISECONDS);
  return median(times);
}

/** Times two jobs of `count` items in turns, and returns each one's time for an item and their ratio. */
export async function race(
  count: number,
  ours: () => unknown,
  theirs: () => unknown,
): Promise<string[]> {
  for (const job of [ours, theirs]) {
    for (const end = performance.now() + WARM_MILLISECONDS; performance.now() < end; ) await job();
  }
  const times: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    times[0].push(await timed(ours));
    times[1].push(await timed(theirs));
  }
  const [a, b] = [median(times[0]) / count, median(times[1]) / count];
  return [duration(a), duration(b), `**${Number((b / a).toPrecision(b > 100 * a ? 3 : 2))}×**`];
}
