import { optionsIn } from "../errors.ts";
import type { Index } from "../search-index.ts";

export interface FollowOptions {
  /** Told when a refresh after a change fails. The index keeps the tools that it had. */
  onError?: (error: unknown) => void;
  onChange?: () => void;
}

/** A source that is replaced whenever its tools change. */
export interface LiveSource {
  /** Reads the tools again now. */
  refresh(): Promise<void>;
  /** Stops following. The tools stay in the index. */
  stop(): void;
}

/** `listen` subscribes to changes, and returns how to unsubscribe. */
export async function follow(
  index: Index,
  label: string,
  list: () => Promise<object[]>,
  listen: (changed: () => void) => Promise<() => void>,
  options: FollowOptions,
): Promise<LiveSource> {
  const { onError = console.error, onChange } = optionsIn(options, ["onError", "onChange"]);
  let stopped = false;
  let running: Promise<void> = Promise.resolve();
  let queued: Promise<void> | undefined;
  const read = async (): Promise<void> => {
    queued = undefined;
    const tools = await list();
    if (stopped) return;
    await index.update({ replace: [{ label, data: { tools }, kind: "tool" }] });
    onChange?.();
  };
  // Notifications that arrive during a refresh lead to one more refresh.
  const refresh = (): Promise<void> => {
    queued ??= running.then(read, read);
    running = queued;
    return queued;
  };
  const unlisten = await listen(() => {
    if (!stopped && !queued) refresh().catch(onError);
  });
  const stop = (): void => {
    stopped = true;
    unlisten();
  };
  await refresh().catch((error) => {
    stop();
    throw error;
  });
  return { refresh, stop };
}
