// Reads a search from a model's call, and from the conversation around it.
import type { JsonObject } from "../types.ts";

// A model's input can be anything, and must not end the conversation. In UTF-8 these stay within the engine's limits.
const MAX_QUERY = 8000;
const MAX_TURN = 2000;
const RECENT_TURNS = 3;

function fieldOf(input: unknown, name: string): unknown {
  try {
    return (typeof input === "string" ? JSON.parse(input) : input)[name];
  } catch {
    return undefined;
  }
}

export function queryIn(input: unknown): string {
  const query = fieldOf(input, "query");
  return typeof query === "string" ? query.trim().slice(0, MAX_QUERY) : "";
}

/** What the user wrote in a message of any of the SDKs. Tool results travel in user messages too, and are left out. */
function userTextOf({ role, content, parts }: JsonObject): string {
  if (role !== "user") return "";
  const body: string | JsonObject[] = content ?? parts ?? "";
  if (typeof body === "string") return body;
  const texts = body.filter(({ type }) => type === "text" || type === "input_text");
  return texts.map(({ text }) => text).join(" ");
}

/** The user's last few turns: from the messages if there are any, and else from the call's own `context`. */
export function contextIn(input: unknown, messages?: readonly object[]): string[] | undefined {
  const query = queryIn(input);
  const turns = (messages?.map(userTextOf) ?? [fieldOf(input, "context")].flat())
    .flatMap((turn) => (typeof turn === "string" ? turn.trim() : []))
    .filter((turn) => turn !== "" && turn !== query);
  if (turns.length === 0) return undefined;
  return turns.slice(-RECENT_TURNS).map((turn) => turn.slice(-MAX_TURN));
}
