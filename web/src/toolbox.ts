import type { Connection } from "./connection.ts";
import { embedAll } from "./embedding.ts";
import { unlessAborted } from "./errors.ts";
import { Handled } from "./handle.ts";
import type * as T from "./types.ts";

function parsed(text: string): T.JsonObject | string {
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text; // the engine says what is wrong with it
  }
}

/** The agent's four tools for one conversation, with the sets that they have found. */
export class Toolbox extends Handled {
  #last: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(
    connection: Connection,
    handle: number,
    /** Their names, descriptions and JSON Schemas, to hand to a model. */
    readonly tools: T.ToolDefinition[],
    private readonly llm?: T.LLM,
    private readonly embed?: T.Embedder,
  ) {
    super("toolbox", connection, handle);
  }

  /** Runs a tool. An error's message tells a model how to correct its call. Calls run in turn. */
  call(
    name: string,
    input: object | string,
    { signal }: T.Cancellable = {},
  ): Promise<T.ToolResult> {
    const call = async (): Promise<T.ToolResult> => {
      let args: T.JsonObject | string = typeof input === "string" ? parsed(input) : input;
      if (this.embed && name === "semantic_search" && typeof args === "object" && args.query) {
        const [vector] = await embedAll(this.embed, [String(args.query)], "query", { signal });
        args = { ...args, vector };
      }
      const hooks = { signal, llm: this.llm };
      return (await this.run<T.ToolResult>("callTool", { name, arguments: args }, hooks)).result;
    };
    const result = this.#last.then(call, call);
    this.#last = result;
    return unlessAborted(result, signal);
  }

  /** Every document of a set, in its order. */
  async documents(set: string): Promise<T.Key[]> {
    return (await this.run<T.Key[]>("documents", { set })).result;
  }

  /** The messages with which `ask` starts an LLM. */
  async prompt(question: string): Promise<T.Message[]> {
    return (await this.run<T.Message[]>("prompt", { question })).result;
  }

  /** Scores an LLM's last reply, and the calls so far. */
  async reward(
    { query, gold, answer, values, groups }: T.Example,
    reply: string,
  ): Promise<T.Reward> {
    const example = { query, gold, answer, values, groups };
    return (await this.run<T.Reward>("reward", { example, reply })).result;
  }
}
