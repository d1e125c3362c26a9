import { type Engine, start } from "toolsift";

let started: Promise<Engine> | undefined;

/** The page's engine, which starts again if it has stopped. */
export async function engine(): Promise<Engine> {
  const last = started;
  const running = await last?.catch(() => undefined);
  if (running?.running) return running;
  if (started === last) started = start({ worker: true });
  return started as Promise<Engine>;
}
