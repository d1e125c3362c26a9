import type { Hit, Info, Key } from "toolsift";
import { exactJson } from "toolsift/tools";
import { bar, count, h } from "../dom.ts";
import { aboutOf } from "../records.ts";

export const isSame = (a: Key, b: Key): boolean => a.id === b.id && a.source === b.source;

/** JSON with its numbers as the catalog wrote them, in a box that the keyboard can scroll. */
export const jsonBox = (value: unknown): HTMLElement =>
  Object.assign(h("pre", "", exactJson(value, 2)), { tabIndex: 0 });

/** What tells a hit from others of its name: its source, and its id if they share that too. */
export function originOf(hit: Hit, hits: Hit[]): string {
  const namesakes = hits.filter((other) => other.name === hit.name && !isSame(other, hit));
  if (namesakes.some(({ source }) => source === hit.source)) return `${hit.source}, id ${hit.id}`;
  return namesakes.length > 0 ? hit.source : "";
}

function reasonsOf({ explanation: why }: Hit, hits: Hit[]): HTMLElement[] {
  if (!why) return [];
  const { neededBy } = why;
  const main = [
    why.named && "named in the request",
    neededBy && `finds an id for ${hits.find((hit) => isSame(hit, neededBy))?.name ?? neededBy.id}`,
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

function definitionOf(hit: Hit): HTMLElement {
  const label = `Definition (a model gets ${count(hit.tokens, "token")})`;
  const details = h("details", "raw", h("summary", "", label));
  details.addEventListener("toggle", () => details.append(jsonBox(hit.record)), { once: true });
  return details;
}

export function cardsOf(hits: Hit[], sources: Info["sources"]): HTMLElement[] {
  return hits.map((hit, place) => {
    const score = bar(hit.score);
    score.title = `Score ${hit.score.toFixed(2)}`;
    // A namesake may be outside the hits, so the source is also shown whenever the group doesn't give it away.
    const named = sources.filter(({ label }) => label.split(".")[0] === hit.group);
    const isClear = sources.length === 1 || (named.length === 1 && named[0]?.label === hit.source);
    const origin = originOf(hit, hits) || (isClear ? "" : hit.source);
    const rank = h("span", "rank", `${place + 1}`);
    return h(
      "li",
      "card",
      h("div", "heading", rank, h("h3", "", hit.name), h("span", "tag", hit.group), score),
      origin && h("p", "origin small", `From ${origin}`),
      h("p", "about", aboutOf(hit)),
      h("div", "reasons", ...reasonsOf(hit, hits)),
      definitionOf(hit),
    );
  });
}
