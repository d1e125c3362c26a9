// JSON.parse rounds 9223372036854775807 and respells 1.0. A tool's numbers must stay numbers for the
// programs that read its schema, so their text is kept beside them and put back when they are written.

type Tree = Record<string, unknown>;

// Strings are matched too, so that the digits in them are passed over.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

/** The text of each number in an object or an array, if JavaScript would write any of them otherwise. */
const spellings = new WeakMap<object, Map<string, string>>();
// A hidden property, since the collector takes as long over a WeakMap of every hit as parsing does.
const DEFERRED = Symbol("spellings");

export const isTree = (value: unknown): value is Tree =>
  typeof value === "object" && value !== null;

/** Parses JSON, and gives the numbers that `chosen` holds for as strings. */
export function parseQuoting(text: string, chosen: (number: string) => boolean): unknown {
  const quote = (token: string) => (token[0] !== '"' && chosen(token) ? `"${token}"` : token);
  return JSON.parse(text.replace(STRING_OR_NUMBER, quote));
}

/** A copy in which `write` has made a value of each number's text. A number that was changed since is left. */
function spelled(tree: Tree, write: (text: string) => unknown): object {
  const texts = spellings.get(tree) ?? new Map<string, string>();
  const entries = Object.entries(tree).map(([key, value]) => {
    // An adapter may have moved a bound to another key.
    const candidates = texts.has(key) ? [texts.get(key)] : [...texts.values()];
    const text = candidates.find((text) => Number(text) === value);
    return [key, text ? write(text) : value];
  });
  return Array.isArray(tree) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

function setSpellings(tree: Tree, texts: Map<string, string>): void {
  spellings.set(tree, texts);
  // With this, an SDK's own JSON.stringify is exact too.
  if (rawJSON && !Object.hasOwn(tree, "toJSON")) {
    Reflect.defineProperty(tree, "toJSON", { value: () => spelled(tree, rawJSON) });
  }
}

function noteSpellings(tree: unknown, quoted: unknown): void {
  if (!isTree(tree) || !isTree(quoted)) return;
  const texts = new Map<string, string>();
  for (const [key, value] of Object.entries(tree)) {
    if (typeof value === "number" && Number(quoted[key]) === value)
      texts.set(key, String(quoted[key]));
    else noteSpellings(value, quoted[key]);
  }
  if ([...texts.values()].some((text) => String(Number(text)) !== text)) setSpellings(tree, texts);
}

/** JSON.parse, for a value that `exactJson` will write as it was. */
export function parseExactly<T>(text: string): T {
  const value = JSON.parse(text);
  noteSpellings(
    value,
    parseQuoting(text, () => true),
  );
  return value;
}

/** Notes the text that some records were parsed from. It is read again only if one of them is written. */
export function deferSpellings(records: object[], parsed: unknown, text: string): void {
  let unread = text;
  const note = (): void => {
    const quoted = unread && parseQuoting(unread, () => true);
    noteSpellings(parsed, quoted);
    unread = "";
  };
  for (const record of records) Object.defineProperty(record, DEFERRED, { value: note });
}

/** Call this before taking a record apart. */
export const loadSpellings = (record: object): void => Reflect.get(record, DEFERRED)?.();

/** Gives a copy of an object the spellings of the original. */
export function keepSpellings<T extends object>(original: object, copy: T): T {
  const texts = spellings.get(original);
  if (texts) setSpellings(copy as Tree, texts);
  return copy;
}

/** JSON.stringify for hits and the adapters' tools, with each number written as the catalog wrote it. */
export function exactJson(value: unknown, indent?: number): string {
  const mark = `number ${Math.random().toString(36).slice(2)} `;
  function marking(this: Tree, key: string, converted: unknown): unknown {
    const given = this[key];
    if (!isTree(given)) return converted;
    loadSpellings(given);
    return spellings.has(given) ? spelled(given, (text) => mark + text) : converted;
  }
  return JSON.stringify(value, marking, indent).replace(new RegExp(`"${mark}(.*?)"`, "g"), "$1");
}
