// The tools to tick for a request, each with its place in that request's results.
import type { Hit, Index, SearchOptions } from "toolsift";
import { h } from "../dom.ts";
import { aboutOf } from "../records.ts";
import { RANK_DEPTH } from "./outcome.ts";

const LISTED = 6;

export interface Mark {
  tool: Hit;
  groups: string;
  /** Its place in the request's results. 0 is beyond the depth. */
  rank: number;
  /** Its place without teaching, if teaching raised it. */
  raisedFrom?: number;
}

/** The best tools for `wanted`, or else for the request. */
export async function marksFor(index: Index, request: string, wanted: string): Promise<Mark[]> {
  const search = async (query: string, options?: SearchOptions) =>
    query ? await index.search(query, { k: RANK_DEPTH, ...options }) : undefined;
  const result = await search(request, { explain: true });
  const ranked = result?.hits ?? [];
  const found = (await search(wanted))?.hits ?? ranked;
  const raises = result?.rewrite?.edits?.filter(({ kind }) => kind === "pin" || kind === "raise");
  const raised = new Set(raises?.map(({ subject }) => subject));
  const untaught = raised.size ? ((await search(request, { noPolicy: true }))?.hits ?? []) : [];
  const placeIn = (hits: Hit[], id: string): number => hits.findIndex((hit) => hit.id === id) + 1;
  // An example names a tool by its id, so it teaches every source's tool of that id.
  const distinct = found.filter(({ id }, at) => placeIn(found, id) === at + 1);
  return distinct.slice(0, LISTED).map((tool) => ({
    tool,
    groups: found.flatMap(({ id, group }) => (id === tool.id ? group : [])).join(" and "),
    rank: placeIn(ranked, tool.id),
    raisedFrom: raised.has(tool.id) ? placeIn(untaught, tool.id) : undefined,
  }));
}

export function markOf(mark: Mark, onTick: (ticked: boolean) => void): HTMLElement {
  const { tool, groups, rank, raisedFrom } = mark;
  const box = Object.assign(h("input", ""), { type: "checkbox", value: tool.id });
  box.addEventListener("change", () => onTick(box.checked));
  const place = h("span", "place", String(rank || "–"));
  place.title = rank ? "Its rank for this request" : `Not in this request’s first ${RANK_DEPTH}`;
  const rose = rank > 0 && raisedFrom !== undefined && (raisedFrom === 0 || rank < raisedFrom);
  const moved = rose && h("span", "moved", `up from ${raisedFrom || `over ${RANK_DEPTH}`}`);
  const heading = [h("code", "", tool.name), " ", h("span", "tag", groups), moved];
  return h("label", "", box, place, h("span", "", ...heading, h("span", "small", aboutOf(tool))));
}
