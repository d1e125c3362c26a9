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

/** A problem that stands until the user settles it, with buttons that do so. */
interface Standing {
  message: string;
  choices: HTMLElement[];
}

let passing = "";
let standing: Standing | undefined;

function showTrouble(): void {
  const message = passing || standing?.message || "";
  if (byId("problem").textContent === message) return;
  byId("problem").textContent = message;
  byId("trouble").hidden = !message;
  if (message) byId("trouble").scrollIntoView({ block: "nearest" });
}

/** Shows an error, or clears it. Work that was cut short because its index was replaced is no error. */
export function showProblem(error?: unknown): void {
  if (error instanceof ToolsiftError && error.code === "disposed") return;
  passing = error ? messageOf(error) : "";
  showTrouble();
}

export function showStanding(problem?: Standing): void {
  standing = problem;
  byId("choices").replaceChildren(...(problem?.choices ?? []));
  showTrouble();
}

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

/** Runs work that can be watched and cancelled. It gives undefined if that fails. */
export async function watched<T>(
  name: string,
  work: (hooks: Required<LongWork>) => Promise<T>,
  stop = new AbortController(),
): Promise<T | undefined> {
  const progress = byId<HTMLProgressElement>("working-bar");
  const onProgress: LongWork["onProgress"] = ({ stage, done, total }) => {
    if (!running.has(stop)) return;
    const isSized = stage === "downloading" && total > 0;
    const size = isSized ? ` ${megabytes(done)} of ${megabytes(total)} MB` : "";
    byId("working-stage").textContent = `${name}: ${stage}${size}`;
    if (total) progress.value = done / total;
    else progress.removeAttribute("value");
  };
  const timer = setTimeout(() => {
    byId("working").hidden = false;
  }, QUIET_MILLISECONDS);
  running.add(stop);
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

/** Runs work that the user has just asked for, which makes the last error stale. */
export const withProgress: typeof watched = (...work) => {
  showProblem();
  return watched(...work);
};
