import type { Answer, Field, Index, Step } from "toolsift";
import { button, byId, count, field, folded, h, onSubmit, showIdeas } from "../dom.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { answerOf, remarkOnLLM } from "./llm.ts";

const IDEAS = [
  "How many easy trails under 10 km allow dogs?",
  "Which three trails are the longest?",
  "Which region has the most hard trails?",
  "Who runs the place where the Tinder Wood Trail finishes?",
];
const LISTED = 20;
const SHORT_ANSWER = 24;

const shown = (value: unknown): string =>
  typeof value === "number" ? String(Number(value.toPrecision(12))) : String(value);

function stepOf({ thought, tool, arguments: input, result, error }: Step): HTMLElement {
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

function valuesOf({ text, groups }: Answer): HTMLElement {
  const lines = text?.split("\n") ?? ["None"];
  const [first = ""] = lines;
  if (lines.length === 1 && !groups)
    return h("p", first.length <= SHORT_ANSWER ? "value short" : "value", first);
  const listed = lines.slice(0, LISTED);
  const rowOf = (line: string) => h("tr", "", ...line.split("\t").map((cell) => h("td", "", cell)));
  const list = groups
    ? h("table", "", ...listed.map(rowOf))
    : h("ol", "", ...listed.map((line) => h("li", "", line)));
  const more = lines.length > LISTED && h("p", "small", `and ${lines.length - LISTED} more`);
  return h("div", "value", list, more);
}

function verdictOf(result: Answer): HTMLElement {
  const { answer, unread, sentence } = result;
  if (answer !== null) return valuesOf(result);
  if (sentence) return h("p", "value", `From ${sentence.name}: “${sentence.passage}”`);
  if (unread)
    return h("p", "value", `No exact answer: it couldn’t account for “${unread.join("”, “")}”.`);
  return h("p", "value", "No answer.");
}

function showAnswer(answer: Answer, choose: (reading: number) => void): void {
  const { reading, readings = [], notes = [], evidence, cited } = answer;
  const remarks = [
    reading && answer.answer !== null && `Read as: ${reading}.`,
    remarkOnLLM(answer),
    ...notes.map((note) => `Note: ${note}.`),
    cited > evidence.length &&
      `The evidence shows ${evidence.length} of ${count(cited, "document")}.`,
  ];
  const lines = remarks.flatMap((remark) => (remark ? h("p", "small", remark) : []));
  byId("answer").replaceChildren(verdictOf(answer), ...lines);
  if (readings.length > 0) {
    const offers = readings.map((offer, at) => button("", offer.reading, () => choose(at + 1)));
    byId("answer").append(
      h("p", "small", "Did you mean one of these?"),
      h("div", "ideas", ...offers),
    );
  }
  byId("answer").hidden = false;
  const cards = evidence.map(({ name, passage, why }, place) => {
    const tag = h("span", "tag", place < cited ? "cited" : "runner-up");
    const heading = h("div", "heading", h("span", "rank", `${place + 1}`), h("h3", "", name), tag);
    return h(
      "li",
      "card",
      heading,
      h("p", "about", passage),
      why && h("div", "reasons", h("span", "", why)),
    );
  });
  byId("evidence").replaceChildren(...cards);
}

function fieldOf({ name, type, commonest, min, max }: Field): HTMLElement {
  const values = commonest?.join(", ") ?? (min === undefined ? "" : `${min} to ${max}`);
  const listed = Object.assign(h("dd", "", values), { title: values });
  return h("div", "", h("dt", "", h("code", "", name), h("span", "tag", type)), listed);
}

/** Reads "unit price=number:comma sold=date:dmy". */
const typesIn = (text: string): Record<string, string> =>
  Object.fromEntries(
    [...text.matchAll(/([^=]+)=(\S+)/g)].map(([, name = "", type = ""]) => [name.trim(), type]),
  );

export function startAsk(corpus: Workspace): void {
  let current: AbortController | undefined;
  const clear = (): void => {
    current?.abort();
    byId("answer").hidden = true;
    for (const id of ["steps", "evidence"]) byId(id).replaceChildren();
  };
  const ask = async (
    index: Index | undefined,
    question: string,
    withLLM = true,
    reading?: number,
  ): Promise<void> => {
    field("question").value = question;
    clear();
    if (!index || !question.trim()) return;
    const stop = new AbortController();
    current = stop;
    const onStep = (step: Step): void => byId("steps").append(stepOf(step));
    const answer = await answerOf(index, {
      text: question,
      options: { reading },
      withLLM,
      stop,
      onStep,
    });
    if (answer && !stop.signal.aborted)
      showAnswer(answer, (chosen) => ask(index, question, false, chosen));
  };
  const offerTypes = (): void => {
    byId("typing").hidden = !corpus.takesTypes;
  };

  onSubmit("asking", async () => ask(await corpus.current(), field("question").value));
  onSubmit("typing", () => corpus.setTypes(typesIn(field("types").value)));
  corpus.onStatus(offerTypes);
  corpus.onChange(async () => {
    const { index, isSample } = corpus;
    offerTypes();
    showIdeas("question-ideas", !isSample ? [] : IDEAS.slice(1), (idea) => ask(index, idea));
    // Nothing goes to an endpoint unless the user asks.
    void ask(index, !isSample ? "" : (IDEAS[0] ?? ""), false);
    const fields = (await index?.fields().catch(showProblem)) ?? [];
    byId("fields").replaceChildren(...fields.filter(({ name }) => name !== "id").map(fieldOf));
  });
}
