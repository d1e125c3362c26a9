import { type Answer, chatEndpoint, type Field, type Index, type LLM, type Step } from "toolsift";
import type { Dataset } from "./dataset.ts";
import { byId, count, field, folded, h, onSubmit, showIdeas } from "./dom.ts";
import { showProblem, withProgress } from "./status.ts";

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

function verdictOf({ answer, evidence, unread, cited }: Answer): HTMLElement {
  if (Array.isArray(answer) && answer.length > 0) {
    const names = answer
      .slice(0, LISTED)
      .map((id) => evidence.find((e) => e.id === id)?.name ?? id);
    const more = answer.length > LISTED && h("p", "small", `and ${answer.length - LISTED} more`);
    return h("div", "value", h("ol", "", ...names.map((name) => h("li", "", name))), more);
  }
  if (answer !== null) {
    const text = shown(answer) || "No document";
    return h("p", text.length <= SHORT_ANSWER ? "value short" : "value", text);
  }
  if (unread)
    return h("p", "value", `No exact answer: it couldn’t account for “${unread.join("”, “")}”.`);
  return h(
    "p",
    "value",
    cited ? `The answer should be in the ${count(cited, "cited document")} below.` : "No answer.",
  );
}

function showAnswer(answer: Answer): void {
  const { reading, unread, notes = [], fallback, evidence, cited } = answer;
  const remarks = [
    reading && !unread && `Read as: ${reading}.`,
    fallback && `Answered without the LLM: ${fallback}.`,
    ...notes.map((note) => `Note: ${note}.`),
    cited > evidence.length &&
      `The evidence shows ${evidence.length} of ${count(cited, "document")}.`,
  ];
  const lines = remarks.flatMap((remark) => (remark ? h("p", "small", remark) : []));
  byId("answer").replaceChildren(verdictOf(answer), ...lines);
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

function llmOf(): LLM | undefined {
  const [url, model, key] = ["llm-url", "llm-model", "llm-key"].map((id) => field(id).value.trim());
  return url ? chatEndpoint({ url, model: model || undefined, key, timeout: 120_000 }) : undefined;
}

/** Reads "unit price=number:comma sold=date:dmy". */
const typesIn = (text: string): Record<string, string> =>
  Object.fromEntries(
    [...text.matchAll(/([^=]+)=(\S+)/g)].map(([, name = "", type = ""]) => [name.trim(), type]),
  );

export function startAsk(corpus: Dataset): void {
  let current: AbortController | undefined;
  const clear = (): void => {
    current?.abort();
    byId("answer").hidden = true;
    for (const id of ["steps", "evidence"]) byId(id).replaceChildren();
  };
  const ask = async (index: Index | undefined, question: string, withLLM = true): Promise<void> => {
    field("question").value = question;
    clear();
    if (!index || !question.trim()) return;
    current = new AbortController();
    const run = async ({ signal }: { signal: AbortSignal }): Promise<void> => {
      const asking = index.ask(question, { signal, llm: withLLM ? llmOf() : undefined });
      for await (const step of asking) if (!signal.aborted) byId("steps").append(stepOf(step));
      const answer = await asking;
      if (!signal.aborted) showAnswer(answer);
    };
    await withProgress("Asking", run, current);
  };
  const offerTypes = (): void => {
    byId("typing").hidden = !corpus.tried;
  };

  onSubmit("asking", () => ask(corpus.index, field("question").value));
  onSubmit("typing", () => corpus.load(corpus.tried, typesIn(field("types").value)));
  corpus.addEventListener("failure", offerTypes);
  corpus.addEventListener("change", async () => {
    const { index, files } = corpus;
    offerTypes();
    showIdeas("question-ideas", files ? [] : IDEAS.slice(1), (idea) => ask(index, idea));
    // Nothing goes to an endpoint unless the user asks.
    void ask(index, files ? "" : (IDEAS[0] ?? ""), false);
    const fields = (await index?.fields().catch(showProblem)) ?? [];
    byId("fields").replaceChildren(...fields.filter(({ name }) => name !== "id").map(fieldOf));
  });
}
