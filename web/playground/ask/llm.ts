// The LLM that may choose a question's steps: how its work and its failures are told.
import {
  type Answer,
  type AskOptions,
  chatEndpoint,
  type Index,
  type LLM,
  type LongWork,
  type Step,
} from "toolsift";
import { withProgress } from "../status.ts";
import { chosenEndpoint, startLLMSettings } from "./llm-settings.ts";

export interface Question {
  text: string;
  options: AskOptions;
  /** Whether the LLM may be used, if one is set. */
  withLLM: boolean;
  stop: AbortController;
  onStep: (step: Step) => void;
}

startLLMSettings();

/** The chosen LLM, if any, which reports each second that it is waited for. */
function llmOf(onProgress: Required<LongWork>["onProgress"]): LLM | undefined {
  const endpoint = chosenEndpoint();
  if (!endpoint) return undefined;
  const chat = chatEndpoint(endpoint);
  const total = endpoint.timeout / 1000;
  let replies = 0;
  return async (request, context) => {
    const start = performance.now();
    const awaited = ++replies === 1 ? "the LLM" : `the LLM’s reply ${replies}`;
    const report = (): void => {
      const seconds = Math.round((performance.now() - start) / 1000);
      const stage = `waiting for ${awaited}, ${seconds} s (time-out ${total} s)`;
      onProgress({ stage, done: 0, total: 0 });
    };
    report();
    const timer = setInterval(report, 1000);
    try {
      return await chat(request, context);
    } finally {
      clearInterval(timer);
    }
  };
}

/** Asks with progress. It gives undefined if that fails or is cancelled. */
export function answerOf(index: Index, question: Question): Promise<Answer | undefined> {
  const { text, options, withLLM, stop, onStep } = question;
  const run = async ({ signal, onProgress }: Required<LongWork>): Promise<Answer> => {
    const llm = withLLM ? llmOf(onProgress) : undefined;
    const asking = index.ask(text, { ...options, signal, llm });
    for await (const step of asking) if (!signal.aborted) onStep(step);
    return asking;
  };
  return withProgress("Asking", run, stop);
}

/** What the answer's card says of the LLM, if anything. */
export const remarkOnLLM = ({ fallback }: Answer): string | undefined =>
  fallback && `Answered without the LLM: ${fallback}.`;
