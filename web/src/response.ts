// Strings are matched too, so that the digits in them are passed over.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

type Tree = Record<string, unknown>;

function quoteIfLong(token: string): string {
  const isLong = /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return isLong ? `"${token}"` : token;
}

function copyDocuments(to: unknown, from: unknown): void {
  if (typeof to !== "object" || to === null) return;
  const [target, exact] = [to as Tree, from as Tree];
  for (const key of Object.keys(target)) {
    if (key === "record") {
      // A tool's long numbers are bounds in its schema, which must stay numbers.
      if (target.kind === "document") target.record = exact.record;
    } else if (key === "documents") target.documents = exact.documents;
    else copyDocuments(target[key], exact[key]);
  }
}

/** Parses the engine's reply. A document's integers that a number would round become strings. */
export function parseResponse<T>(text: string): T {
  const response = JSON.parse(text);
  if (/[:,[]-?\d{16}/.test(text)) {
    copyDocuments(response, JSON.parse(text.replace(STRING_OR_NUMBER, quoteIfLong)));
  }
  return response;
}
