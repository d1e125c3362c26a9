// The answer's card, the readings that a doubtful question is offered, and the steps.
import type { Answer, Step } from "toolsift";
import { button, count, folded, h } from "../dom.ts";
import { groupsOf } from "./groups.ts";
import { remarkOnLLM } from "./llm.ts";
import { paged } from "./paging.ts";
import { csvButton } from "./table.ts";

const PAGE = 10;
const SHORT_ANSWER = 24;

const shown = (value: unknown): string =>
  typeof value === "number" ? String(Number(value.toPrecision(12))) : String(value);

export function stepOf({ thought, tool, arguments: input, result, error }: Step): HTMLElement {
  const found = result?.groups
    ? count(result.groupCount ?? 0, "group")
    : count(result?.count ?? 0, "document");
  const outcome = error ?? (result?.value === undefined ? found : shown(result.value));
  return h(
    "li",
    "",
    h("p", "", h("code", "", tool), `→ ${outcome}`),
    h("p", "small", thought),
    folded("The call and its result", { arguments: input, result, error }),
  );
}

function listOf(lines: string[], { values = [] }: Answer): HTMLElement {
  const draw = (from: number, to: number) => {
    const items = lines.slice(from, to).map((line) => h("li", "", line));
    return Object.assign(h("ol", "value", ...items), { start: from + 1 });
  };
  return h(
    "div",
    "listed",
    paged({ noun: "values", total: lines.length, size: PAGE, draw }),
    csvButton("values", () => [["value"], ...values.map((value) => [value])]),
  );
}

function verdictOf(result: Answer): HTMLElement {
  const { answer, text, groups, unread, sentence, readings } = result;
  if (groups) return h("p", "value", count(Object.keys(groups).length, "group"));
  if (answer !== null) {
    const lines = text?.split("\n") ?? ["None"];
    const [first = ""] = lines;
    if (lines.length > 1) return listOf(lines, result);
    return h("p", first.length <= SHORT_ANSWER ? "value short" : "value", first);
  }
  if (sentence) return h("p", "value", `From ${sentence.name}: “${sentence.passage}”`);
  if (unread)
    return h("p", "value", `No exact answer: it couldn’t account for “${unread.join("”, “")}”.`);
  return h("p", "value", readings ? "It isn’t sure what the question means." : "No answer.");
}

export function cardOf(answer: Answer): HTMLElement[] {
  const { reading, notes = [], groups } = answer;
  const remarks = [
    reading && answer.answer !== null && `Read as: ${reading}.`,
    remarkOnLLM(answer),
    ...notes.map((note) => `Note: ${note}.`),
  ];
  const lines = remarks.flatMap((remark) => (remark ? h("p", "small", remark) : []));
  // A screen reader announces the card, but shouldn't read out a whole table.
  const table = groups ? [Object.assign(groupsOf(answer), { ariaLive: "off" })] : [];
  return [verdictOf(answer), ...lines, ...table];
}

/** The buttons stay after a pick, so that the user can try another. */
export function readingsOf({ readings = [] }: Answer, pick: (reading: number) => void): Node[] {
  const offers = readings.map(({ reading }, at) => {
    const offer = button("", reading, () => {
      for (const other of offers) other.ariaPressed = String(other === offer);
      pick(at + 1);
    });
    offer.ariaPressed = "false";
    return offer;
  });
  return offers.length > 0 ? [h("h3", "", "Did you mean one of these?"), ...offers] : [];
}
