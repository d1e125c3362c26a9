import type { Hit, Match, Result, ToolDefinition } from "toolsift";
import { anthropicTool } from "toolsift/anthropic";
import { chatTool, responsesTool } from "toolsift/openai";
import { safeDefinitions } from "toolsift/tools";
import { bar, byId, count, enable, field, folded, h, onClick, showIdeas } from "../dom.ts";
import { aboutOf } from "../records.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";

const IDEAS = [
  "refund the invoice, then post a message in the team channel",
  "move the budget review and email everyone",
  "roll back the last deploymnet",
  "what is the boiling point of mercury",
];

const ADVICE: Record<Match, string> = {
  strong: "",
  weak: "These are weak matches, which may not do what you ask.",
  none: "Nothing matches. These are only the nearest.",
};

const FORMATS: Record<string, (tools: ToolDefinition[]) => unknown> = {
  anthropic: (tools) => tools.map(anthropicTool),
  responses: (tools) => tools.map(responsesTool),
  chat: (tools) => tools.map(chatTool),
  mcp: (tools) => ({ tools }),
};

function reasonsOf({ explanation: why }: Hit, hits: Hit[]): HTMLElement[] {
  if (!why) return [];
  const main = [
    why.named && "named in the request",
    why.neededBy &&
      `finds an id for ${hits.find(({ id }) => id === why.neededBy?.id)?.name ?? why.neededBy.id}`,
    (why.taught ?? 0) >= 0.005 && `taught +${why.taught?.toFixed(2)}`,
    why.words.length > 0 && `has ${why.words.join(", ")}`,
    why.fuzzy && `nearly has ${why.fuzzy.join(", ")}`,
  ];
  const lesser = [`meaning ${why.cosine.toFixed(2)}`, why.intent && `for “${why.intent}”`];
  return [
    ...main.flatMap((reason) => (reason ? h("span", "", reason) : [])),
    ...lesser.flatMap((reason) => (reason ? h("span", "tag", reason) : [])),
  ];
}

function cardOf(hit: Hit, place: number, hits: Hit[]): HTMLElement {
  const score = bar(hit.score / (hits[0]?.score || 1));
  score.title = `Score ${hit.score.toFixed(2)}`;
  const heading = [
    h("span", "rank", `${place + 1}`),
    h("h3", "", hit.name),
    h("span", "tag", hit.group),
  ];
  return h(
    "li",
    "card",
    h("div", "heading", ...heading, score),
    h("p", "about", aboutOf(hit)),
    h("div", "reasons", ...reasonsOf(hit, hits)),
    folded(`Definition, ${count(hit.tokens, "token")}`, hit.record),
  );
}

export function startSearch(catalog: Workspace): void {
  const query = field("query");
  let shown: Result | undefined;
  let latest = 0;

  function show(result?: Result, milliseconds = 0): void {
    shown = result;
    const all = catalog.index?.info.tokens ?? 0;
    const saved = result && all ? Math.floor((1000 * (all - result.tokens)) / all) / 10 : undefined;
    byId("hits").replaceChildren(...(result?.hits.map(cardOf) ?? []));
    byId("no-match").textContent = ADVICE[result?.match ?? "strong"];
    byId("no-match").hidden = !result?.noMatch;
    byId("time").textContent = result ? `${Math.max(milliseconds, 0.1).toFixed(1)} ms` : "–";
    byId("saved").textContent = saved === undefined ? "–" : `${Math.max(saved, 0)}%`;
    byId("tokens").textContent = result
      ? `${count(result.tokens, "token")}, of about ${all.toLocaleString("en")} in all`
      : "";
    byId("copied").textContent = "";
    enable("copy", !!result?.hits.length);
  }

  async function search(): Promise<void> {
    const turn = ++latest;
    if (!catalog.index || !query.value.trim()) return show();
    try {
      const start = performance.now();
      const result = await catalog.index.search(query.value, {
        k: Number(field("k").value),
        explain: true,
      });
      if (turn === latest) show(result, performance.now() - start);
    } catch (error) {
      show();
      showProblem(error);
    }
  }

  const tryOut = (idea: string): void => {
    query.value = idea;
    void search();
  };
  query.value ||= IDEAS[0] ?? "";
  query.addEventListener("input", search);
  byId("k").addEventListener("change", search);
  catalog.onChange(() => {
    showIdeas("query-ideas", !catalog.isSample ? [] : IDEAS.slice(1), tryOut);
    tryOut(!catalog.isSample && IDEAS.includes(query.value) ? "" : query.value);
  });
  onClick("copy", async () => {
    const tools = FORMATS[field("format").value]?.(safeDefinitions(shown?.hits ?? []));
    try {
      await navigator.clipboard.writeText(JSON.stringify(tools, null, 2));
      byId("copied").textContent = `Copied ${count(shown?.hits.length ?? 0, "tool")}.`;
    } catch {
      byId("copied").replaceChildren(
        "The clipboard is barred here. ",
        folded("Select the JSON", tools),
      );
    }
  });
  show();
}
