import type { Index, Result } from "toolsift";
import { byId, count, field, showIdeas, showNotice } from "../dom.ts";
import { keepField, keepSetting, setting } from "../settings.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { cardsOf } from "./cards.ts";
import { startCopying } from "./copy.ts";
import { GroupFilter } from "./groups.ts";
import { budgetNotice, matchNotice } from "./notices.ts";

const FIRST_IDEA = "refund the invoice, then post a message in the team channel";
const IDEAS = [
  "move the budget review and email everyone",
  "roll back the last deploymnet",
  "what is the boiling point of mercury",
];
const BY_KEYWORDS =
  "These results are by keywords for now. They will use meaning once the model has arrived.";
const BAD_BUDGET = "The token budget must be a whole number from 1 to a billion, so none is used.";

interface Outcome {
  result: Result;
  milliseconds: number;
  aboutMatch: string;
  aboutBudget: string;
}

async function find(index: Index, query: string, groups?: string[]): Promise<Outcome> {
  const { validity, valueAsNumber } = field("budget");
  const maxTokens = (validity.valid && valueAsNumber) || undefined;
  const options = { k: Number(field("k").value), filter: { groups } };
  const start = performance.now();
  const result = await index.search(query, { ...options, maxTokens, explain: true });
  const milliseconds = performance.now() - start;
  let aboutBudget = "";
  if (maxTokens && result.overBudget) {
    // The result has only the keys of what was left out. A budget that holds everything ranks in the same way.
    const unlimited = await index.search(query, { ...options, maxTokens: index.info.tokens });
    aboutBudget = budgetNotice(maxTokens, result, unlimited.hits);
  }
  return { result, milliseconds, aboutMatch: matchNotice(result, !!groups), aboutBudget };
}

function showFigures(outcome: Outcome | undefined, all: number): void {
  const tokens = outcome?.result.tokens;
  byId("time").textContent = outcome ? `${Math.max(outcome.milliseconds, 0.1).toFixed(1)} ms` : "–";
  byId("saved").textContent = tokens ? `${Math.floor((1000 * (all - tokens)) / all) / 10}%` : "–";
  byId("tokens").textContent = tokens
    ? `${count(tokens, "token")}, of about ${all.toLocaleString("en")} in all`
    : "";
}

export function startSearch(catalog: Workspace): void {
  const query = field("query");
  const groups = new GroupFilter(catalog, search);
  const offerToCopy = startCopying();
  let latest = 0;

  function show(outcome?: Outcome): void {
    const hits = outcome?.result.hits ?? [];
    const info = catalog.searchable?.info;
    const isBudgetValid = field("budget").validity.valid;
    byId("hits").replaceChildren(...cardsOf(hits, info?.sources ?? []));
    byId("hits").dataset.match = outcome?.result.match ?? "";
    byId("budget").setAttribute("aria-invalid", String(!isBudgetValid));
    showNotice("provisional", outcome?.result.provisional && BY_KEYWORDS);
    showNotice("no-match", outcome?.aboutMatch);
    showNotice("left-out", isBudgetValid ? outcome?.aboutBudget : BAD_BUDGET);
    showFigures(outcome, info?.tokens ?? 0);
    offerToCopy(hits);
  }

  async function search(): Promise<void> {
    const turn = ++latest;
    const [index, text] = [catalog.searchable, query.value];
    if (!index || !text.trim()) return show();
    try {
      const outcome = await find(index, text, await groups.groupsIn(index));
      if (turn === latest) show(outcome);
    } catch (error) {
      if (turn !== latest) return;
      show();
      showProblem(error);
    }
  }

  function tryOut(idea: string): void {
    query.value = idea;
    keepSetting(query.id, idea);
    void search();
  }

  for (const control of [query, field("budget"), field("k")]) {
    keepField(control);
    control.addEventListener("input", search);
  }
  function refresh(): void {
    showIdeas("query-ideas", catalog.isSample ? IDEAS : [], tryOut);
    // The suggestions are about the sample, so they come and go with it.
    const typed = setting<string>(query.id);
    const isSuggested = [FIRST_IDEA, ...IDEAS].includes(query.value);
    if (catalog.isSample) query.value ||= typed ?? FIRST_IDEA;
    else if (isSuggested && (typed === undefined || IDEAS.includes(typed))) query.value = "";
    void search();
  }
  catalog.onChange(refresh);
  catalog.onPreview(refresh);
  show();
}
