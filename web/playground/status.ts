// The page's one progress bar, and its one place for errors.
import type { LongWork } from "toolsift";
import { messageOf, ToolsiftError } from "../src/errors.ts";
import { byId, onClick } from "./dom.ts";

// Work that ends sooner than this shows no progress.
const QUIET_MILLISECONDS = 200;

const running = new Set<AbortController>();
onClick("cancel", () => {
  for (const work of running) work.abort();
});

/** Shows an error, or clears it. Work that was cut short because its index was replaced is no error. */
export function showProblem(error?: unknown): void {
  if (error instanceof ToolsiftError && error.code === "disposed") return;
  byId("problem").textContent = error ? messageOf(error) : "";
  byId("problem").hidden = !error;
  if (error) byId("problem").scrollIntoView({ block: "nearest" });
}

/** Runs work that can be watched and cancelled. It gives undefined if that fails. */
export async function withProgress<T>(
  name: string,
  work: (hooks: Required<LongWork>) => Promise<T>,
  stop = new AbortController(),
): Promise<T | undefined> {
  const progress = byId<HTMLProgressElement>("working-bar");
  const onProgress: LongWork["onProgress"] = ({ stage, done, total }) => {
    if (!running.has(stop)) return;
    byId("working-stage").textContent = `${name}: ${stage}`;
    if (total) progress.value = done / total;
    else progress.removeAttribute("value");
  };
  const timer = setTimeout(() => {
    byId("working").hidden = false;
  }, QUIET_MILLISECONDS);
  running.add(stop);
  showProblem();
  onProgress({ stage: "starting", done: 0, total: 0 });
  try {
    return await work({ signal: stop.signal, onProgress });
  } catch (error) {
    if (!stop.signal.aborted) showProblem(error);
    return undefined;
  } finally {
    clearTimeout(timer);
    running.delete(stop);
    if (running.size === 0) byId("working").hidden = true;
  }
}
