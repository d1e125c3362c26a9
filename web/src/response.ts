import { deferSpellings, isTree, parseQuoting } from "./numbers.ts";

const isLong = (number: string): boolean =>
  /^-?\d+$/.test(number) && !Number.isSafeInteger(Number(number));

function copyDocuments(target: unknown, exact: unknown): void {
  if (!isTree(target) || !isTree(exact)) return;
  for (const key of Object.keys(target)) {
    if (key === "record") {
      // A tool's long numbers are bounds in its schema, which must stay numbers.
      if (target.kind === "document") target.record = exact.record;
    } else if (key === "documents") target.documents = exact.documents;
    else copyDocuments(target[key], exact[key]);
  }
}

/** The tools in the result of a search, a list or a get. */
function toolsIn(result: unknown): object[] {
  const found = (isTree(result) && result.hits) || result;
  const stored = Array.isArray(found) ? found : [found];
  return stored.filter((item) => item?.kind === "tool" && item.record).map((item) => item.record);
}

/** Parses the engine's reply. A document's integers that a number would round become strings. */
export function parseResponse<T>(text: string): T {
  const response = JSON.parse(text);
  if (/[:,[]-?\d{16}/.test(text)) copyDocuments(response, parseQuoting(text, isLong));
  deferSpellings(toolsIn(response.result), response, text);
  return response;
}
