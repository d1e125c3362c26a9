// The list of the index's examples, and what they changed.
import type { StoredExample } from "toolsift";
import { button, byId, count, h, onClick } from "../dom.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { aboutTaught, RANK_DEPTH } from "./outcome.ts";
import { namesOf } from "./tools.ts";

const PAGE = 50;

type Actions = Record<"Edit" | "Remove", (example: StoredExample) => unknown>;

function moveOf({ ranks }: StoredExample, at: number): string {
  if (!ranks) return "";
  const [before, after] = [ranks.before[at], ranks.after[at]];
  const place = (rank?: number): string => (rank ? String(rank) : `over ${RANK_DEPTH}`);
  if (before === after) return `rank ${place(after)}, as before`;
  return `rank ${place(before)} → ${place(after)}`;
}

function rowOf(example: StoredExample, names: Map<string, string>, actions: Actions): HTMLElement {
  const buttons = Object.entries(actions).map(([label, act]) => {
    const control = button("quiet", label, () => act(example));
    control.setAttribute("aria-label", `${label} the example ${example.query}`);
    return control;
  });
  const tools = example.gold.map((id, at) => {
    const name = names.get(id);
    const move = name === undefined ? "not in this catalog" : moveOf(example, at);
    return h("span", "needed", h("code", "", name ?? id), h("span", "", move));
  });
  return h("li", "", h("span", "", example.query), ...buttons, ...tools);
}

export function startExamples(catalog: Workspace, actions: Actions): void {
  let [examples, names, shown] = [[] as StoredExample[], new Map<string, string>(), PAGE];
  let listing: AbortController | undefined;

  function draw(): void {
    const hadFocus = byId("examples").contains(document.activeElement);
    const newestFirst = examples.slice(-shown).reverse();
    byId("examples").replaceChildren(...newestFirst.map((one) => rowOf(one, names, actions)));
    byId("more-examples").hidden = examples.length <= shown;
    if (hadFocus) byId("examples-count").focus({ preventScroll: true });
  }

  async function list(signal: AbortSignal): Promise<void> {
    const { index } = catalog;
    if (!index) return;
    const total = index.info.policy?.examples ?? 0;
    byId("examples-count").textContent = total ? count(total, "example") : "No examples yet";
    byId("export-examples").hidden = total === 0;
    byId("outcome-taught").textContent = "Ranking them…";
    byId("examples").setAttribute("aria-busy", "true");
    const ranked = await index.examples({ ranks: true, signal });
    const ids = ranked.flatMap(({ gold }) => gold);
    const found = await namesOf(index, ids);
    if (signal.aborted) return;
    [examples, names] = [ranked, found];
    byId("outcome-taught").textContent = aboutTaught(examples, names);
    byId("examples").removeAttribute("aria-busy");
    draw();
  }

  catalog.onChange(() => {
    listing?.abort();
    listing = new AbortController();
    const { signal } = listing;
    list(signal).catch((error) => signal.aborted || showProblem(error));
  });
  onClick("more-examples", () => {
    const firstNew = shown;
    shown += PAGE;
    draw();
    byId("examples").children[firstNew]?.querySelector("button")?.focus();
  });
}
