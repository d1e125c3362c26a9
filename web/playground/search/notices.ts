// What the hits alone don't say: how sure the search is, and what the budget left out.
import type { Hit, Match, Result } from "toolsift";
import { count } from "../dom.ts";
import { isSame, originOf } from "./cards.ts";

const NAMED = 5;

export function matchNotice({ match, hits, overBudget }: Result, isFiltered: boolean): string {
  const where = isFiltered ? " in the chosen groups" : "";
  if (hits.length === 0 && !overBudget) return `Nothing matches${where}.`;
  const notices: Record<Match, string> = {
    strong: "",
    weak: `There are only weak matches${where}, which may not do what you ask.`,
    none: `Nothing matches${where}.${hits.length > 0 ? " These are only the nearest." : ""}`,
  };
  return notices[match];
}

/** `unlimited` has the hits of the same search with no budget. */
export function budgetNotice(budget: number, { hits }: Result, unlimited: Hit[]): string {
  const dropped = unlimited.filter((hit) => !hits.some((kept) => isSame(kept, hit)));
  if (dropped.length === 0) return "";
  const names = dropped.slice(0, NAMED).map((hit) => {
    const origin = originOf(hit, unlimited);
    const rank = hit === unlimited[0] ? "the best hit" : `rank ${unlimited.indexOf(hit) + 1}`;
    return `${hit.name}${origin && ` from ${origin}`} (${count(hit.tokens, "token")}, ${rank})`;
  });
  if (dropped.length > NAMED) names.push(`${dropped.length - NAMED} more`);
  const needed = unlimited.reduce((sum, { tokens }) => sum + tokens, 0);
  const isRefilled = hits.length + dropped.length > unlimited.length;
  return [
    `The budget of ${count(budget, "token")} left out ${new Intl.ListFormat("en").format(names)}.`,
    isRefilled && "Lesser hits that fit were taken instead.",
    `A budget of ${needed.toLocaleString("en")} would leave out nothing.`,
  ]
    .filter(Boolean)
    .join(" ");
}
