// A model's input can be anything, and must not end the conversation.
const MAX_QUERY = 8000;
const NO_MATCH = "No tool matches. It probably doesn't exist, so don't search for it again.";

export function queryIn(input: unknown): string {
  try {
    const query = (typeof input === "string" ? JSON.parse(input) : input).query;
    return typeof query === "string" ? query.trim().slice(0, MAX_QUERY) : "";
  } catch {
    return "";
  }
}

/** What to tell a model whose search loaded nothing. */
export const whyNone = (input: unknown): string =>
  queryIn(input) ? NO_MATCH : 'The input must be {"query": "..."}.';
