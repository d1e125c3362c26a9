import type { Field, Step } from "toolsift";
import { button, byId, field, h, onSubmit } from "../dom.ts";
import { keepField } from "../settings.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { cardOf, readingsOf, stepOf } from "./answer.ts";
import { checked } from "./checking.ts";
import { answerOf } from "./llm.ts";
import { rowsOf } from "./rows.ts";
import { FOR_THE_SAMPLE, SAMPLE_QUESTION, suggestionsFor } from "./suggestions.ts";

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

/** Replaces what an element holds, and hides it while that is nothing. */
function fill(id: string, children: Node[] = []): void {
  byId(id).replaceChildren(...children);
  byId(id).hidden = children.length === 0;
}

export function startAsk(corpus: Workspace): void {
  let asking = new AbortController();
  let describing = new AbortController();

  function clear(keepReadings = false): void {
    asking.abort();
    asking = new AbortController();
    for (const id of ["answer", "evidence"]) fill(id);
    byId("steps").replaceChildren();
    if (!keepReadings) fill("readings");
  }

  async function ask(text: string, withLLM: boolean, reading?: number): Promise<void> {
    field("question").value = text;
    // A change that is under way clears the screen as it ends, so this waits for it first.
    const index = await corpus.current();
    clear(!!index && !!reading);
    if (!index || !text.trim()) return;
    const stop = asking;
    const onStep = (step: Step): void => byId("steps").append(stepOf(step));
    const options = { reading, keys: true };
    const answer = await answerOf(index, { text, options, withLLM, stop, onStep });
    if (!answer || stop.signal.aborted) return;
    fill("answer", cardOf(answer));
    fill("evidence", rowsOf(index, answer));
    const pick = (picked: number) => ask(text, false, picked);
    if (!reading) fill("readings", readingsOf(answer, pick));
  }

  async function describe(): Promise<void> {
    describing.abort();
    describing = new AbortController();
    const [{ signal }, { index, isSample }] = [describing, corpus];
    const ideas = byId("question-ideas");
    ideas.replaceChildren();
    ideas.ariaBusy = "true";
    try {
      const fields = (await index?.fields()) ?? [];
      signal.throwIfAborted();
      byId("fields").replaceChildren(...fields.filter(({ name }) => name !== "id").map(fieldOf));
      if (!index || fields.length === 0) return;
      const kinds = isSample ? FOR_THE_SAMPLE.map((one) => [one]) : suggestionsFor(fields);
      // They are checked with the built-in policy, so it answers them too.
      for await (const idea of checked(index, kinds, signal))
        ideas.append(button("", idea, () => ask(idea, false)));
    } catch (error) {
      if (!signal.aborted) showProblem(error);
    } finally {
      if (!signal.aborted) ideas.ariaBusy = "false";
    }
  }

  const offerTypes = (): void => {
    byId("typing").hidden = !corpus.takesTypes;
  };

  keepField(field("question"));
  onSubmit("asking", () => ask(field("question").value, true));
  onSubmit("typing", () => corpus.setTypes(typesIn(field("types").value)));
  corpus.onStatus(offerTypes);
  corpus.onChange(() => {
    clear();
    offerTypes();
    const question = field("question");
    if (question.value === SAMPLE_QUESTION) question.value = "";
    // Nothing goes to an endpoint unless the user asks.
    if (corpus.isSample && !question.value) void ask(SAMPLE_QUESTION, false);
    void describe();
  });
}
