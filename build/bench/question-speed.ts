// What a question costs on a table of 10,000 rows and 20 columns, beside a hybrid search of the same index.
import { fastModel, Guest, parserFile } from "./guest.ts";
import { duration, race } from "./race.ts";
import { publish, table } from "./report.ts";

const ROWS = 10_000;

let state = 1;
function below(limit: number): number {
  state = (state * 48_271) % 2_147_483_647;
  return state % limit;
}

function oneOf(words: string): () => string {
  const choices = words.split(" ");
  return () => choices[below(choices.length)] ?? "";
}

const day = (): string => new Date(Date.UTC(2022, 0, 1 + below(1000))).toJSON().slice(0, 10);
const first = oneOf("Ann Bob Carla Dev Elif Finn Gita Hugo Ines Jon Kemi Lars Mei Nils Omar");
const last = oneOf("Lee Ray Fox Khan Silva Berg Novak Ito Okafor Weiss Costa Dunn Park Roy");
const word = oneOf("late gift fragile urgent damaged door refund label box call missing repeat");

const COLUMNS: Record<string, (row: number) => string | number> = {
  order: (row) => 100_000 + row,
  ordered: day,
  shipped: day,
  customer: () => `${first()} ${last()}`,
  seller: first,
  city: oneOf("Oslo Lima Rome Bern Lyon Porto Ghent Turin Leeds Osaka Perth Quito"),
  region: oneOf("North South East West"),
  product: oneOf("Laptop Desk Chair Lamp Monitor Cable Printer Phone Tablet Camera"),
  category: oneOf("Office Home Travel Outdoor"),
  status: oneOf("delivered pending cancelled returned"),
  channel: oneOf("web store partner"),
  carrier: oneOf("Swift Northline Parcelo"),
  quantity: () => 1 + below(20),
  price: () => below(90_000) / 100,
  discount: () => below(30) / 100,
  total: () => below(500_000) / 100,
  weight_kg: () => below(400) / 10,
  rating: () => 1 + below(5),
  paid: oneOf("yes no"),
  notes: () => Array.from({ length: 12 }, word).join(" "),
};

const QUESTIONS = [
  "how many orders were cancelled?",
  "what is the average price of a laptop in Oslo?",
  "total by month",
  "top 3 customers by total",
  "what percentage of orders were returned?",
  "which city has the highest average rating?",
  "what is the status of order 100123?",
  "how many orders over 1000 were shipped in March 2023?",
  "how many different products did Ann Lee buy?",
  "how many orders have notes that mention a refund?",
];

const rows = Array.from({ length: ROWS }, (_, row) => Object.values(COLUMNS).map((of) => of(row)));
const csv = new TextEncoder().encode([Object.keys(COLUMNS), ...rows].join("\n"));

const guest = await Guest.start();
const model = guest.open("openModel", {}, fastModel);
const index = guest.open("build", { model, sources: [{ label: "orders.csv" }] }, csv);
guest.do("loadParser", {}, parserFile);

const ask = (question: string): boolean =>
  guest.do<{ answer: unknown }>("ask", { index, question }).answer !== null;
const start = performance.now();
ask("how many orders are there?");
const firstTime = duration(performance.now() - start);

const [search = "", question = "", ratio = ""] = await race(
  QUESTIONS.length,
  () => QUESTIONS.map((query) => guest.do("search", { index, query, k: 5, mode: "hybrid" })),
  () => QUESTIONS.map(ask),
);
const answered = `${QUESTIONS.filter(ask).length} of ${QUESTIONS.length}`;
publish(
  "question-speed",
  table(
    ["A question", "A hybrid search", "Ratio", "The first question", "Answered"],
    [[question, search, ratio, firstTime, answered]],
  ),
);
