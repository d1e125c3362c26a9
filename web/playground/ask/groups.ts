// An answer with a figure for each group, as a table whose last column is a bar chart.
import type { Answer, JsonObject, Value } from "toolsift";
import { h } from "../dom.ts";
import { paged } from "./paging.ts";
import { csvButton, tableOf } from "./table.ts";

const PAGE = 24;

interface Group {
  key: string;
  figure: Value;
  rounded: string;
}

/** An object loses its keys' order, so it is taken from the values. The text has them rounded. */
function inOrder({ groups = {}, values = [], text = "" }: Answer): Group[] {
  const keysOf = new Map<Value, string[]>();
  for (const [key, figure] of Object.entries(groups))
    keysOf.set(figure, [...(keysOf.get(figure) ?? []), key]);
  const lines = text.split("\n");
  return values.map((figure, at) => ({
    key: keysOf.get(figure)?.shift() ?? "",
    figure,
    rounded: lines[at]?.split("\t")[1] ?? String(figure),
  }));
}

function headersOf({ steps }: Answer): [string, string] {
  const { by = "group", unit, metric, field } = (steps.at(-1)?.arguments ?? {}) as JsonObject;
  return [unit ? `${unit} of ${by}` : by, field ? `${metric} of ${field}` : "count"];
}

/** Bars start from zero, on a scale that all the pages share. */
function barsOf(figures: number[]): (figure: number) => HTMLElement {
  const [low, high] = [Math.min(0, ...figures), Math.max(0, ...figures)];
  const share = (length: number): string => `${(100 * length) / (high - low || 1)}%`;
  return (figure) => {
    const bar = h("span", figure < 0 ? "negative" : "");
    Object.assign(bar.style, {
      left: share(Math.min(figure, 0) - low),
      width: share(Math.abs(figure)),
    });
    const track = h("div", "track", bar);
    track.style.setProperty("--zero", share(-low));
    return track;
  };
}

export function groupsOf(answer: Answer): HTMLElement {
  const [groups, [by, measure]] = [inOrder(answer), headersOf(answer)];
  const figures = groups.map(({ figure }) => figure);
  // The figures can also be dates, which have no length.
  const barOf = figures.every((figure) => typeof figure === "number") && barsOf(figures);
  const columns = [{ name: by }, { name: measure, className: "number" }];
  if (barOf) columns.push({ name: "chart", className: "bars" });
  const rowOf = ({ key, figure, rounded }: Group) =>
    barOf ? [key, rounded, barOf(Number(figure))] : [key, rounded];
  const draw = (from: number, to: number) =>
    tableOf("Groups", columns, groups.slice(from, to).map(rowOf));
  return h(
    "div",
    "groups",
    paged({ noun: "groups", total: groups.length, size: PAGE, draw }),
    csvButton("groups", () => [[by, measure], ...groups.map(({ key, figure }) => [key, figure])]),
  );
}
