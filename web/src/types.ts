// The engine's options and results. They have the JSON names of the Go package `core`.

/** A JSON object, such as a tool or a document as it was given. */
// biome-ignore lint/suspicious/noExplicitAny: its shape is the caller's, who would only cast unknown
export type JsonObject = Record<string, any>;

/** Bytes, or where to get them. */
export type Bytes = Uint8Array | ArrayBuffer | Blob | Response | URL;

/** A catalog, a corpus or a `.sift` file: as objects, as the text of JSON, YAML or CSV, or as bytes. */
export type Data = Bytes | string | object;

export interface Source {
  /** Names the source in hits and errors. */
  label: string;
  data: Data;
  /** Where the file lies, for the `$ref`s of a split OpenAPI document. By default its URL or its label. */
  path?: string;
  /** What the records are, where their content leaves doubt. */
  kind?: "tool" | "document";
  /** Types for documents' fields, such as `{ sold: "date:dmy" }`. */
  types?: Record<string, string>;
  /** Each record's vector by its id, for an index with no model. */
  vectors?: Record<string, ArrayLike<number>>;
}

/** Returns a vector for each text. */
export type Embedder = (
  texts: string[],
  context: { kind: "query" | "record"; signal?: AbortSignal },
) => Promise<ArrayLike<number>[]>;

/** `"fast"`, `"precise"`, `"none"` for keywords only, a model file or its URL, or your own embedder. */
export type Model = "fast" | "precise" | "none" | (string & {}) | Bytes | Embedder;

export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export interface Cancellable {
  signal?: AbortSignal;
}

export interface LongWork extends Cancellable {
  onProgress?: (progress: Progress) => void;
}

export interface Key {
  id: string;
  source: string;
}

export interface StoredRecord extends Key {
  name: string;
  group: string;
  kind: "tool" | "document";
  /** The tool or the document as it was given. */
  record: JsonObject;
}

export interface Info {
  tools: number;
  documents: number;
  /** An estimate of what all the records cost in a prompt. */
  tokens: number;
  dims: number;
  model: { name: string; fingerprint: string; dims: number } | null;
  policy: { examples: number; usable: number; weights: number } | null;
  /** Whether it has its own weights for the agent. */
  trained: boolean;
  /** The size of its file. After an update of 2,000 tools or more, it is an estimate. */
  bytes: number;
  sources: { label: string; format: string; records: number }[];
  /** What the last build or update noticed, or that `open` embedded the index again. */
  warnings?: string[];
}

export interface Change {
  /** Adds sources, each in place of any with its label. */
  replace?: Source[];
  /** Adds records to the source with each label, in place of any with their ids. */
  upsert?: Source[];
  /** Ids, or keys where several sources have an id. */
  remove?: (string | { id: string; source?: string })[];
  removeSources?: string[];
}

export interface Filter {
  kind?: "tool" | "document";
  groups?: string[];
  sources?: string[];
  /** Ids or names, in which `*` stands for any text. `deny` wins. */
  allow?: string[];
  deny?: string[];
  /** The value, or the values, that a dotted path in a record must have. */
  fields?: Record<string, string | number | boolean | (string | number | boolean)[]>;
}

export type Mode = "hybrid" | "keyword" | "vector";

/** Earlier turns of a conversation, oldest first. */
export type Turns = string | readonly string[];

/** How sure a search is that one of its hits serves the request. */
export type Match = "strong" | "weak" | "none";

export interface SearchOptions extends Cancellable {
  /** What was said before, which tells what "now delete it" is about. At most 32 KiB in all. */
  context?: Turns;
  /** The most hits: 5 by default, and at most 1000. */
  k?: number;
  mode?: Mode;
  filter?: Filter;
  /** A budget for the hits' tokens together. */
  maxTokens?: number;
  vector?: ArrayLike<number>;
  noPolicy?: boolean;
  explain?: boolean;
  /** Rewrites the query first. */
  llm?: LLM;
}

export interface Hit extends StoredRecord {
  score: number;
  /** An estimate of what the record costs in a prompt. */
  tokens: number;
  explanation?: Explanation;
}

/** Why a hit has its place. */
export interface Explanation {
  keyword: number;
  cosine: number;
  words: string[];
  fuzzy?: string[];
  intent?: string;
  named?: boolean;
  taught?: number;
  neededBy?: Key;
}

export interface Result {
  hits: Hit[];
  /** Advice: `match` is weak or none. The best hits are listed all the same. */
  noMatch: boolean;
  match: Match;
  mode: Mode;
  /** With `keywordsFirst`, why these hits are by keywords alone: the model is on its way, or how it failed. */
  provisional?: string;
  tokens: number;
  overBudget?: Key[];
  rewrite?: {
    text: string;
    edits?: { kind: string; subject: string; amount: number }[];
    /** Why the LLM's rewrite couldn't be used. */
    fallback?: string;
  };
}

export type AnswerValue = number | string | string[] | null;

export type Value = number | string;

export interface Example {
  id?: string;
  query: string;
  /** The ids of the records that it needs. An empty list, here or in `any`, says that none serves. */
  gold?: string | string[];
  /** Ids of which one is enough. */
  any?: string | string[];
  /** For each step of the request, ids of which one is enough. */
  steps?: string[][];
  /** The earlier turns of the conversation, oldest first. */
  context?: string | string[];
  /** Groups searches in an evaluation. */
  style?: string;
  answer?: AnswerValue;
  /** The right answer as an `Answer` has it, in place of `answer`. Null says that there is none. */
  values?: Value[] | null;
  groups?: Record<string, Value>;
  /** The date on which the question is asked, as 2024-05-31. */
  now?: string;
  type?: string;
  vector?: ArrayLike<number>;
}

/** Percentages at one depth. */
export interface Metrics {
  k: number;
  sufficiency: number;
  recall: number;
  ndcg: number;
  /** The share of queries with at least one right record. */
  hit: number;
}

export interface TrainOptions extends LongWork {
  seed?: number;
  /** Forgets what the index has learned this way before. */
  fresh?: boolean;
}

export interface AlignOptions extends TrainOptions {
  /** Installs the policy's weights even if they are clearly worse than none. */
  force?: boolean;
  /** Trains the weights on all the examples, even if few are new. The list may then be empty. */
  retrain?: boolean;
  /** Requests whose examples are forgotten first. The list of new examples may then be empty. */
  remove?: string[];
}

export interface ExamplesOptions extends LongWork {
  /** Lists only the example of this request, whatever its case, accents, punctuation and spacing. */
  query?: string;
  /** Adds each example's ranks, which costs two searches for each. */
  ranks?: boolean;
}

/** An example that an index was taught. */
export interface StoredExample {
  query: string;
  gold: string[];
  /** The place of each id of `gold`, without teaching and with it. It is 0 if not in the first 50. */
  ranks?: { before: number[]; after: number[] };
}

export interface Alignment {
  examples: number;
  /** How many of the given examples were left out, for having no record or for having a `context`. */
  skipped?: number;
  pairs: number;
  /**
   * How many examples were added or corrected since the weights were trained. If it is present,
   * this call kept the weights and measured nothing.
   */
  sinceTraining?: number;
  /** How many examples `before` and `after` are cross-validated on: none, with under 5. */
  heldOut: number;
  before?: Metrics[];
  after?: Metrics[];
  /**
   * False if the policy's weights were clearly worse than none, and were left out. The examples
   * are kept all the same, and each one's own request finds its tools.
   */
  installed: boolean;
}

export interface Training {
  examples: number;
  trajectories: number;
  before: number;
  supervised: number;
  reinforced: number;
  kept: "before" | "supervised" | "reinforced";
}

export interface SampleOptions extends LongWork {
  llm?: LLM;
  tries?: number;
  seed?: number;
}

export interface EvaluateOptions extends LongWork {
  k?: number[];
  mode?: Mode;
  noPolicy?: boolean;
  tools?: ToolName[];
  llm?: LLM;
  reader?: AskOptions["reader"];
}

/** How well some labelled queries were searched. The shares are percentages. */
export interface SearchMetrics {
  queries: number;
  /** How many of the queries say that no record serves them. */
  unserved: number;
  /** The share whose first hit is right, among those that a record serves. */
  first: number;
  noMatch: number;
  /** The share with `noMatch`, among those that a record serves. */
  falseNoMatch: number;
  /** The share without `noMatch`, among the unserved. */
  missedNoMatch: number;
  metrics: Metrics[];
}

export interface Evaluation extends SearchMetrics {
  fallbacks?: number;
  styles?: (SearchMetrics & { style: string })[];
  answers?: AnswerMetrics[];
}

/** The agent's means over the questions of one type. All but `calls` and `reward` are percentages. */
export interface AnswerMetrics {
  type: string;
  questions: number;
  exact: number;
  /** Null, where that isn't the right answer. */
  declined: number;
  wrong: number;
  answerF1: number;
  documentF1: number;
  recall: number[];
  calls: number;
  reward: number;
}

export type ToolName = "semantic_search" | "keyword_search" | "filter" | "aggregate";

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: JsonObject & { type: "object" };
}

export interface Field {
  name: string;
  type: "number" | "date" | "boolean" | "keyword" | "list" | "text";
  documents: number;
  distinct?: number;
  commonest?: string[];
  min?: number | string;
  max?: number | string;
}

/** What an agent's tool found. `count` is exact, and `cut` says what the preview leaves out. */
export interface ToolResult {
  set?: string;
  count: number;
  value?: number | string | boolean;
  missing?: number;
  documents?: { id: string; title?: string; text?: string; fields?: JsonObject }[];
  groupCount?: number;
  groups?: { value: number | string | boolean; count: number; result?: number | string }[];
  fields?: Field[];
  cut?: string;
  notes?: string[];
}

export interface AskOptions extends Cancellable {
  /** The most evidence to list. */
  k?: number;
  /** Asks for the key of every cited document, however many there are. */
  keys?: boolean;
  maxSteps?: number;
  maxTokens?: number;
  tools?: ToolName[];
  vector?: ArrayLike<number>;
  noPolicy?: boolean;
  /** The date that "last month" and the like count from, as 2024-05-31 or a `Date`. Today by default. */
  now?: string | Date;
  /** Runs one of the `readings` that the same question was offered, counted from 1. */
  reading?: number;
  /** The URL or bytes of a reader's `.siftmodel` file, which reads the answer out of prose. It is loaded once. */
  reader?: Bytes | string;
  /** Chooses the steps in place of the built-in policy. */
  llm?: LLM;
}

export interface Step {
  thought?: string;
  tool: string;
  /** A string if an LLM wrote what isn't a JSON object. */
  arguments: JsonObject | string;
  result?: ToolResult;
  error?: string;
}

/** A document behind an answer. */
export interface Evidence extends Key {
  name: string;
  passage: string;
  why?: string;
}

export interface Answer {
  answer: AnswerValue;
  /** The answer with names in place of ids. A percentage is from 0 to 100. Absent if `answer` is null. */
  values?: Value[];
  /** A figure for each group, if the answer is of that kind. */
  groups?: Record<string, Value>;
  /** The values for a person: one to a line, and rounded. A group's line has its key, a tab and its figure. */
  text?: string;
  /** The built-in policy's probability that its likeliest reading is right. */
  confidence?: number;
  /** What the question may mean, where the policy was too unsure to answer. */
  readings?: { reading: string; probability: number }[];
  reading?: string;
  /** The words that no field accounts for, which is why the answer is null. */
  unread?: string[];
  evidence: Evidence[];
  /** Its passage is the whole sentence that best answers a look-up. Absent if none is likely to. */
  sentence?: Evidence;
  /** How many documents the answer rests on. The evidence starts with them. */
  cited: number;
  /** All the cited documents in that order, if there are any and the option `keys` is set. */
  keys?: Key[];
  steps: Step[];
  notes?: string[];
  tokens?: number;
  fallback?: string;
}

export interface Reward {
  exact: boolean;
  answerF1: number;
  documentF1: number;
  reward: number;
}

/** A provider's own fields of a call, such as Gemini's `extra_content`, come back in later requests. */
export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** A message of OpenAI's Chat Completions. */
export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; tool_calls?: ToolCall[] }
  | { role: "tool"; content: string; tool_call_id: string };

export interface LLMRequest {
  messages: Message[];
  tools?: ToolDefinition[];
  temperature: number;
  maxTokens: number;
}

export interface LLMReply {
  content?: string | null;
  toolCalls?: ToolCall[];
  /** What the request and the reply cost together, if that is known. */
  tokens?: number;
  /** True if the reply was cut off. Its text is then not used as a query or an answer. */
  truncated?: boolean;
  /** The provider's own fields, such as `reasoning_content`. Later requests have them in this message. */
  extra?: JsonObject;
}

/** Completes a chat. Time-outs and retries are its own. */
export type LLM = (request: LLMRequest, context: Cancellable) => Promise<LLMReply | string>;
