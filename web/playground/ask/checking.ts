// Asks each suggested question, and compares its answer with that of the calls that it stands for.
import type { Answer, Index, Key, Toolbox, ToolResult } from "toolsift";
import { cellsOf } from "./cells.ts";
import type { Alternatives, Suggestion } from "./suggestions.ts";

const ALL_GROUPS = 1000;
const TOLERANCE = 1e-9;

const isClose = (got: unknown, want: unknown): boolean =>
  typeof got === "number" && typeof want === "number"
    ? Math.abs(got - want) <= TOLERANCE * Math.abs(want)
    : got === want;

const namesOf = (keys: Key[] = []): string[] => keys.map(({ source, id }) => `${source}\n${id}`);

function hasGroups({ groups: got = {} }: Answer, { groups = [], cut }: ToolResult): boolean {
  if (cut || groups.length < 2 || Object.keys(got).length !== groups.length) return false;
  return groups.every(({ value, count, result }) => isClose(got[String(value)], result ?? count));
}

/** A tie for the first place has no one right answer. */
function hasWinner({ values = [] }: Answer, { groups: [first, second] = [] }: ToolResult): boolean {
  return first?.count !== second?.count && values.length === 1 && values[0] === first?.value;
}

async function isRight(answer: Answer, suggestion: Suggestion, tools: Toolbox): Promise<boolean> {
  const { where, aggregate = { op: "count" } } = suggestion;
  const { set = "all" } = where ? await tools.call("filter", { where }) : {};
  if (aggregate.op === "group_by") {
    const all = await tools.call("aggregate", { ...aggregate, set, k: ALL_GROUPS });
    return aggregate.k === 1 ? hasWinner(answer, all) : hasGroups(answer, all);
  }
  const result = await tools.call("aggregate", { ...aggregate, set });
  if (result.set) {
    const best = namesOf(await tools.documents(result.set));
    const namesRows = answer.values?.length === best.length;
    return namesRows && !result.notes && namesOf(answer.keys).join() === best.join();
  }
  if (!isClose(answer.answer, result.value)) return false;
  // The same count of other rows would be right only by chance.
  const cited = new Set(namesOf(answer.keys));
  return !where || namesOf(await tools.documents(set)).every((name) => cited.has(name));
}

/** Whether an answer's values are those of its rows, in the field that the question names. */
async function hasValues(answer: Answer, { gives }: Suggestion, index: Index): Promise<boolean> {
  if (!gives) return true;
  const rows = await index.getMany(answer.keys ?? []);
  return rows.every((row, at) => cellsOf(row).get(gives) === answer.values?.[at]);
}

/** Yields the first question of each kind that the built-in policy answers rightly. */
export async function* checked(
  index: Index,
  kinds: Alternatives[],
  signal: AbortSignal,
): AsyncGenerator<string> {
  const tools = await index.toolbox();
  try {
    for (const alternatives of kinds) {
      for (const suggestion of alternatives) {
        const { question, aggregate } = suggestion;
        const keys = aggregate?.op !== "group_by";
        const answer = await index.ask(question, { signal, keys, k: 1 });
        if (answer.answer === null || !(await isRight(answer, suggestion, tools))) continue;
        if (!(await hasValues(answer, suggestion, index))) continue;
        signal.throwIfAborted();
        yield question;
        break;
      }
    }
  } finally {
    tools.dispose();
  }
}
