import type { Hit } from "toolsift";
import { anthropicTool } from "toolsift/anthropic";
import { chatTool, responsesTool } from "toolsift/openai";
import { exactJson, mcpTools, safeDefinitions } from "toolsift/tools";
import { byId, count, enable, field, h, onClick } from "../dom.ts";
import { keepField } from "../settings.ts";
import { jsonBox } from "./cards.ts";

const FORMATS: Record<string, (hits: Hit[]) => unknown> = {
  anthropic: (hits) => safeDefinitions(hits).map(anthropicTool),
  responses: (hits) => safeDefinitions(hits).map(responsesTool),
  chat: (hits) => safeDefinitions(hits).map(chatTool),
  mcp: (hits) => ({ tools: mcpTools(hits) }),
};

/** Sets up the copy button, and returns a function that gives it the hits on the screen. */
export function startCopying(): (hits: Hit[]) => void {
  const status = byId("copied");
  let tools: Hit[] = [];
  let version = 0;

  function clear(): void {
    version++;
    status.replaceChildren();
  }

  // Something else may be on the clipboard by now. JSON that is shown in its place must stay to be selected.
  function doubt(): void {
    if (!status.querySelector("pre")) status.replaceChildren();
  }

  onClick("copy", async () => {
    const [copied, value] = [version, FORMATS[field("format").value]?.(tools)];
    let outcome: (Node | string)[] = [`Copied ${count(tools.length, "tool")}.`];
    try {
      await navigator.clipboard.writeText(exactJson(value, 2));
    } catch {
      outcome = [h("p", "", "The clipboard is barred here. Select the JSON:"), jsonBox(value)];
    }
    if (copied === version) status.replaceChildren(...outcome);
  });
  keepField(field("format"));
  byId("format").addEventListener("change", clear);
  for (const event of ["copy", "cut", "click"]) document.addEventListener(event, doubt, true);
  window.addEventListener("blur", doubt);

  return (hits) => {
    tools = hits.filter(({ kind }) => kind === "tool");
    enable("copy", tools.length > 0);
    clear();
  };
}
