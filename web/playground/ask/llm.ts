// The LLM that may choose a question's steps: its settings, and how its work and its failures are told.
import {
  type Answer,
  type AskOptions,
  chatEndpoint,
  type Index,
  type LLM,
  type Step,
} from "toolsift";
import { field } from "../dom.ts";
import { withProgress } from "../status.ts";

export interface Question {
  text: string;
  options: AskOptions;
  /** Whether the LLM may be used, if one is set. */
  withLLM: boolean;
  stop: AbortController;
  onStep: (step: Step) => void;
}

function llmOf(): LLM | undefined {
  const [url, model, key] = ["llm-url", "llm-model", "llm-key"].map((id) => field(id).value.trim());
  return url ? chatEndpoint({ url, model: model || undefined, key, timeout: 120_000 }) : undefined;
}

/** Asks with progress. It gives undefined if that fails or is cancelled. */
export function answerOf(index: Index, question: Question): Promise<Answer | undefined> {
  const { text, options, withLLM, stop, onStep } = question;
  const run = async ({ signal }: { signal: AbortSignal }): Promise<Answer> => {
    const asking = index.ask(text, { ...options, signal, llm: withLLM ? llmOf() : undefined });
    for await (const step of asking) if (!signal.aborted) onStep(step);
    return asking;
  };
  return withProgress("Asking", run, stop);
}

/** What the answer's card says of the LLM, if anything. */
export const remarkOnLLM = ({ fallback }: Answer): string | undefined =>
  fallback && `Answered without the LLM: ${fallback}.`;
