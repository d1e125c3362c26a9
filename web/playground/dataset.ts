import { type Engine, type Example, type Index, type Source, start } from "toolsift";
import { count } from "./dom.ts";
import { sourcesOf } from "./files.ts";
import { withProgress } from "./status.ts";

export interface Samples {
  catalog: Source[];
  corpus: Source[];
  examples: Example[];
}

let fetched: Promise<Samples> | undefined;
let started: Promise<Engine> | undefined;

export async function samples(): Promise<Samples> {
  fetched ??= fetch("samples.json").then((response) => response.json());
  return fetched.catch((error) => {
    fetched = undefined;
    throw new Error(`The samples can't be loaded: ${error.message}`);
  });
}

async function engine(): Promise<Engine> {
  const last = started;
  const running = await last?.catch(() => undefined);
  if (running?.running) return running;
  if (started === last) started = start({ worker: true });
  return started as Promise<Engine>;
}

/** The catalog or the corpus that is open. It fires "change" when it has another index or a new policy. */
export class Dataset extends EventTarget {
  index?: Index;
  /** The user's files, unless the index is the sample. */
  files?: File[];
  /** The last files that were tried, whether or not they could be read. */
  tried?: File[];
  #loading?: AbortController;

  constructor(readonly kind: "catalog" | "corpus") {
    super();
  }

  get loading(): boolean {
    return !!this.#loading;
  }

  /** Opens the files, or the sample if there are none. If that fails, the dataset keeps what it had. */
  async load(files?: File[], types?: Record<string, string>): Promise<void> {
    this.#loading?.abort();
    const stop = new AbortController();
    [this.#loading, this.tried] = [stop, files];
    const index = await withProgress(
      `Opening the ${this.kind}`,
      async (hooks) => {
        const reading = files ? sourcesOf(files) : samples().then((all) => all[this.kind]);
        const [running, sources] = await Promise.all([engine(), reading]);
        const kind = this.kind === "corpus" ? ("document" as const) : undefined;
        const built = await running.build(
          sources.map((source) => ({ ...source, kind, types })),
          hooks,
        );
        if (kind && built.info.documents === 0) {
          built.dispose();
          throw new Error("There are no documents in that. A catalog of tools goes in Search.");
        }
        // The first search also compiles the code that it runs, which isn't what the page should time.
        await built.search("warm up, and then search", { explain: true });
        return built;
      },
      stop,
    );
    if (this.#loading !== stop) return index?.dispose();
    this.#loading = undefined;
    if (index) {
      this.index?.dispose();
      [this.index, this.files] = [index, files];
    }
    this.dispatchEvent(new Event(index ? "change" : "failure"));
  }

  /** Returns its name, and a count of what it holds. */
  describe(): [string, string] | undefined {
    if (!this.index) return undefined;
    const { tools, documents, sources, policy } = this.index.info;
    const records = [tools && count(tools, "tool"), documents && count(documents, "document")];
    const taught = policy ? `, taught ${count(policy.examples, "example")}` : "";
    return [
      this.files?.map(({ name }) => name).join(", ") ?? `Sample ${this.kind}`,
      `${records.filter(Boolean).join(" and ") || "nothing"} from ${count(sources.length, "source")}${taught}`,
    ];
  }
}
