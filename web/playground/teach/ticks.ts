// The user's ticks. They belong to one request, and outlast the fixing of its typos.

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Whether two words differ by no more than a wrong, missing or swapped letter. */
function withinOneSlip(a: string, b: string): boolean {
  // One character changes the meaning of a very short word, and of Chinese or Japanese.
  if (Math.max(a.length, b.length) < 3 || /\p{Ideographic}/u.test(a)) return a === b;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const meet = (skipA: number, skipB: number) => a.slice(at + skipA) === b.slice(at + skipB);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return meet(1, 1) || meet(1, 0) || meet(0, 1) || (swapped && meet(2, 2));
}

/** Whether two requests are the same but for case, punctuation, spaces and one slip in a word. */
export function differByTypos(first: string, second: string): boolean {
  const [a, b] = [wordsOf(first), wordsOf(second)];
  if (a.length === 0 || b.length === 0) return first === second;
  if (a.length !== b.length) return a.join("") === b.join("");
  return a.every((word, at) => withinOneSlip(word, b[at] ?? ""));
}

/** The boxes that the user changed by hand, apart from those that a stored example ticks. */
export class Choices {
  #request = "";
  /** A ticked tool has its name, and an unticked one has none. */
  #names = new Map<string, string | undefined>();

  add(request: string, id: string, name?: string): void {
    if (!differByTypos(this.#request, request)) this.clear();
    this.#request = request;
    this.#names.set(id, name);
  }

  clear(): void {
    this.#names.clear();
  }

  /** Makes the choices in `ticked`, if they were made for this request. */
  apply(request: string, ticked: Map<string, string>): void {
    if (!differByTypos(this.#request, request)) return;
    for (const [id, name] of this.#names) {
      if (name === undefined) ticked.delete(id);
      else ticked.set(id, name);
    }
  }
}
