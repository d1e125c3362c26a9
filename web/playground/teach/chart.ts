import type { Metrics } from "toolsift";
import { bar, h } from "../dom.ts";

const MEASURES = [
  ["sufficiency", "Every needed tool is in the top"],
  ["recall", "Needed tools found in the top"],
  ["ndcg", "Ranking quality (nDCG) of the top"],
] as const;

const row = (when: string, percent: number): HTMLElement =>
  h(
    "div",
    `bar ${when}`,
    h("span", "", when),
    bar(percent / 100),
    h("span", "", `${percent.toFixed(0)}%`),
  );

/** Pairs of bars on one scale, from 0 to 100. */
export function chartOf(caption: string, before: Metrics, after: Metrics): HTMLElement[] {
  return [
    h("figcaption", "", h("h3", "", "Before and after"), h("p", "small", caption)),
    ...MEASURES.map(([key, name]) =>
      h("div", "pair", `${name} ${before.k}`, row("before", before[key]), row("after", after[key])),
    ),
  ];
}
