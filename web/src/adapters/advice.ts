// What a model is told about the hits of a search.
import type { Match, ToolDefinition } from "../types.ts";

const QUOTED_LENGTH = 80;

export const BAD_INPUT = 'The input must be {"query": "..."}.';

/** A result of the caller's own making may have `noMatch` alone, which never means that the search is sure. */
export const matchOf = ({ match, noMatch }: { match?: Match; noMatch?: boolean }): Match =>
  match ?? (noMatch ? "weak" : "strong");

/** It names the query, so that it stays true in a definition that outlasts the search. */
export function adviceOn(match: Match, query: string): string | undefined {
  const quoted = JSON.stringify([...query].slice(0, QUOTED_LENGTH).join(""));
  if (match === "strong") return undefined;
  if (match === "weak")
    return `The search ${quoted} found only weak matches. Use one only if it does what is needed, or search again in other words.`;
  return `No tool matches ${quoted}, so don't search for it again. Any tools that it found are only the nearest.`;
}

/** Puts advice where an API has room for nothing but the tool. */
export const withAdvice = (tool: ToolDefinition, advice?: string): ToolDefinition =>
  advice ? { ...tool, description: `${tool.description}\n\n(${advice})` } : tool;

/** Answers a search in words. */
export function inWords(tools: { definition: ToolDefinition }[], advice?: string): string {
  const names = tools.map(({ definition }) => definition.name).join(", ");
  const lines = [advice, names && `You can now call: ${names}`].filter(Boolean);
  return lines.join("\n") || "The search found no tool to load.";
}
