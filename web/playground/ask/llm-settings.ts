// The LLM's form. All of it outlasts a reload, except for whatever may be a key.
import type { Endpoint } from "toolsift";
import { byId, field } from "../dom.ts";
import { keepField, keepSetting, setting } from "../settings.ts";

// A long run of letters and digits in a path may be a key, and an @ the end of a password.
const KEY_LIKE = /(?=\w*\d)\w{16}|@/;

const typedIn = (id: string): string => field(id).value.trim();

/** The part of a URL that is safe to store, which may be none of it. */
function storable(typed: string): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    return /^(\/[\w.-]+)+\/?$/.test(typed) && !KEY_LIKE.test(typed) ? typed : "";
  if (KEY_LIKE.test(url.pathname)) return "";
  if (!/[?#@]/.test(typed)) return typed;
  // Azure needs this one parameter. Any other may be a key.
  const version = url.searchParams.get("api-version");
  const query = version ? `?api-version=${encodeURIComponent(version)}` : "";
  return url.origin + url.pathname + query;
}

function keep(): void {
  const [typed, key] = [typedIn("llm-url"), typedIn("llm-key")];
  // A local server takes any word as a key, and a word such as "ollama" may be in its URL.
  const unlessKey = (text: string): string => (key.length > 8 && text.includes(key) ? "" : text);
  const url = unlessKey(storable(typed));
  keepSetting("llm-url", url);
  keepSetting("llm-model", unlessKey(typedIn("llm-model")));
  describeKept(url === typed || !URL.canParse(typed));
}

function describeKept(wholeURL: boolean): void {
  byId("llm-kept").textContent = wholeURL
    ? "This browser keeps these settings, but never the key."
    : "This URL may hold a key, so you will have to enter it again after a reload.";
}

export function startLLMSettings(): void {
  for (const id of ["llm-url", "llm-model"]) field(id).value = setting<string>(id) ?? "";
  keepField(byId<HTMLSelectElement>("llm-timeout"));
  describeKept(true);
  byId("llm").addEventListener("input", keep);
  // A URL that was kept must be in sight, since questions go to it.
  byId<HTMLDetailsElement>("llm").open = typedIn("llm-url") !== "";
}

/** The endpoint in the form, if it has a URL. */
export function chosenEndpoint(): (Endpoint & { timeout: number }) | undefined {
  const [url, model, key] = ["llm-url", "llm-model", "llm-key"].map(typedIn);
  const timeout = 1000 * Number(typedIn("llm-timeout"));
  return url ? { url, model: model || undefined, key, timeout } : undefined;
}
