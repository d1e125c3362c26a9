// Questions to try, each with the tool calls that it stands for.
import type { Field, JsonObject } from "toolsift";

export interface Suggestion {
  question: string;
  /** The condition of `filter`. */
  where?: JsonObject;
  /** The arguments of `aggregate`. Without them the documents are counted. */
  aggregate?: JsonObject;
  /** The field whose values are the answer, if the question names one. */
  gives?: string;
}

/** Wordings or variants of one kind of question, of which the first that proves right is shown. */
export type Alternatives = Suggestion[];

const MOST_CATEGORIES = 50;
const LONGEST_VALUE = 30;
const COLUMNS_TRIED = 2;

export const SAMPLE_QUESTION = "How many easy trails under 10 km allow dogs?";

export const FOR_THE_SAMPLE: Suggestion[] = [
  {
    question: SAMPLE_QUESTION,
    where: {
      and: [
        { field: "difficulty", value: "easy" },
        { field: "length_km", op: "lt", value: 10 },
        { field: "dogs_allowed", value: true },
      ],
    },
  },
  {
    question: "Which three trails are the longest?",
    aggregate: { op: "top_k", field: "length_km", k: 3 },
  },
  {
    question: "Which region has the most hard trails?",
    where: { field: "difficulty", value: "hard" },
    aggregate: { op: "group_by", by: "region", k: 1 },
  },
  {
    question: "What is the average rating by difficulty?",
    aggregate: { op: "group_by", by: "difficulty", metric: "average", field: "rating" },
  },
];

const wordsOf = ({ name }: Field): string =>
  name
    .replace(/(?<=\p{Ll})\p{Lu}+/gu, (capitals) => ` ${capitals.toLowerCase()}`)
    .replace(/[_.\s]+/g, " ");

/** Ids, codes and years are numbers that nobody averages. */
function isQuantity(field: Field): boolean {
  const { type, min, max, documents } = field;
  const isSerial = Number(max) - Number(min) + 1 === documents;
  const isCode = /\b(id|no|code|zip|year)$/i.test(wordsOf(field));
  return type === "number" && min !== max && !isSerial && !isCode;
}

/** Groups of about one row each would tell nothing. */
function isCategory({ distinct = 0, documents }: Field): boolean {
  return distinct > 1 && distinct <= MOST_CATEGORIES && 2 * distinct <= documents;
}

/** The fullest columns come first, and the field that only names a row's file comes last. */
const byWorth = (a: Field, b: Field): number =>
  Number(a.name === "source") - Number(b.name === "source") || b.documents - a.documents;

function countsOf(category: Field): Alternatives {
  const value = category.commonest?.find(({ length }) => length <= LONGEST_VALUE);
  if (!value) return [];
  const where = { field: category.name, value };
  return [{ question: `How many rows have the ${wordsOf(category)} ${value}?`, where }];
}

function averagesOf(quantity: Field, categories: Field[]): Alternatives {
  const [question, field] = [`What is the average ${wordsOf(quantity)}`, quantity.name];
  const grouped = categories.map((category) => ({
    question: `${question} by ${wordsOf(category)}?`,
    aggregate: { op: "group_by", by: category.name, metric: "average", field },
  }));
  return [...grouped, { question: `${question}?`, aggregate: { op: "average", field } }];
}

/** The column of ids that tells the rows apart, in a table that has no names for them. */
function identifierIn(fields: Field[]): Field | undefined {
  // Every corpus has an id and a title, if only its rows' numbers.
  const own = fields.filter(({ name }) => name !== "id" && name !== "title");
  if (own.some(({ type }) => type === "text")) return undefined;
  return own.find((field) => /\b(id|no|code)$/i.test(wordsOf(field)));
}

function topsOf(quantity: Field, identifier?: Field): Alternatives {
  const [words, aggregate] = [wordsOf(quantity), { op: "top_k", field: quantity.name, k: 3 }];
  const questions = [`Which three have the highest ${words}?`, `What are the top 3 by ${words}?`];
  const tops = questions.map((question) => ({ question, aggregate }));
  if (!identifier) return tops;
  const question = `What is the ${wordsOf(identifier)} of the three with the highest ${words}?`;
  return [{ question, aggregate, gives: identifier.name }, ...tops];
}

function commonestOf(category: Field): Alternatives {
  const [words, aggregate] = [wordsOf(category), { op: "group_by", by: category.name }];
  return [
    { question: `Which ${words} is the most common?`, aggregate: { ...aggregate, k: 1 } },
    { question: `How many rows are there for each ${words}?`, aggregate },
  ];
}

function periodsOf({ name, min, max }: Field): Alternatives {
  const years = Number.parseInt(String(max), 10) - Number.parseInt(String(min), 10);
  const unit = years > 2 ? "year" : "month";
  const aggregate = { op: "group_by", by: name, unit };
  const questions = [`How many rows are there per ${unit}?`, `Count the rows by ${name} ${unit}`];
  return questions.map((question) => ({ question, aggregate }));
}

/** Makes questions from a corpus's own columns and values. */
export function suggestionsFor(fields: Field[]): Alternatives[] {
  const best = (fits: (field: Field) => boolean): Field[] =>
    fields.filter(fits).sort(byWorth).slice(0, COLUMNS_TRIED);
  const [categories, quantities] = [best(isCategory), best(isQuantity)];
  const dates = best(({ type }) => type === "date");
  const counts = [...categories.flatMap(countsOf), { question: "How many rows are there?" }];
  return [
    counts,
    quantities.flatMap((quantity) => averagesOf(quantity, categories)),
    [...quantities].reverse().flatMap((quantity) => topsOf(quantity, identifierIn(fields))),
    [...categories].reverse().flatMap(commonestOf),
    dates.flatMap(periodsOf),
  ];
}
