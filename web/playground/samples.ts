import type { Example, Source } from "toolsift";

export interface Samples {
  catalog: Source[];
  corpus: Source[];
  examples: Example[];
}

let fetched: Promise<Samples> | undefined;

export async function samples(): Promise<Samples> {
  fetched ??= fetch("samples.json").then((response) => response.json());
  return fetched.catch((error) => {
    fetched = undefined;
    throw new Error(`The samples can't be loaded: ${error.message}`);
  });
}
