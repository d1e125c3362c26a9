import { fail } from "../errors.ts";
import type { Index } from "../search-index.ts";
import type { JsonObject, ToolDefinition } from "../types.ts";
import { inWords, withAdvice } from "./advice.ts";
import { portable } from "./schemas.ts";
import { type LoaderOptions, ToolLoader } from "./tools.ts";

interface Described {
  name: string;
  description: string;
  parameters: JsonObject;
}

export type ResponsesTool = Described & {
  type: "function";
  strict: false;
  defer_loading?: boolean;
};
export type ChatTool = { type: "function"; function: Described };

export interface SearchOutput {
  type: "tool_search_output";
  execution: "client";
  call_id: string;
  status: "completed";
  tools: ResponsesTool[];
}

const MAX_CHAT_TOOLS = 128;

const described = ({ name, description, inputSchema }: ToolDefinition): Described => ({
  name,
  description,
  parameters: portable(inputSchema),
});

// Few catalogs' schemas keep to the subset that strict mode takes.
export const responsesTool = (tool: ToolDefinition): ResponsesTool => ({
  type: "function",
  ...described(tool),
  strict: false,
});

export const chatTool = (tool: ToolDefinition): ChatTool => ({
  type: "function",
  function: described(tool),
});

class ResponsesSearch extends ToolLoader {
  /** Send these with every request. They never change: loaded tools travel in the input. */
  get tools(): [Omit<Described, "name"> & { type: "tool_search"; execution: "client" }] {
    const { description, parameters } = described(this.search);
    return [{ type: "tool_search", execution: "client", description, parameters }];
  }

  /** Answers the searches in a response's output. Other calls are yours to answer. */
  async answer(output: readonly object[], messages?: readonly object[]): Promise<SearchOutput[]> {
    const results: SearchOutput[] = [];
    for (const item of output as JsonObject[]) {
      if (item.type !== "tool_search_call" || item.execution === "server") continue;
      const { tools, advice } = await this.find(item.arguments, { messages });
      results.push({
        type: "tool_search_output",
        execution: "client",
        call_id: item.call_id,
        status: "completed",
        tools: tools.map(({ definition }) => ({
          ...responsesTool(withAdvice(definition, advice)),
          defer_loading: true,
        })),
      });
    }
    return results;
  }
}

class ChatSearch extends ToolLoader {
  private readonly room: number;

  constructor(index: Index, options?: LoaderOptions) {
    super(index, options);
    this.room = MAX_CHAT_TOOLS - 1 - (options?.reserved?.length ?? 0);
  }

  /** Send these with every request, after any of your own. */
  get tools(): ChatTool[] {
    return [this.search, ...this.loaded.map((tool) => tool.definition)].map(chatTool);
  }

  /** Answers the searches in an assistant's message. Other calls are yours to answer. */
  async answer(message: { tool_calls?: readonly object[] | null }, messages?: readonly object[]) {
    if ("choices" in message)
      throw fail("invalid", "answer takes a message, not the whole completion");
    const results: { role: "tool"; tool_call_id: string; content: string }[] = [];
    for (const { id, function: call } of (message.tool_calls ?? []) as JsonObject[]) {
      if (call?.name !== this.search.name) continue;
      const { tools, advice } = await this.find(call.arguments, { messages, limit: this.room });
      const full = tools.length === 0 && this.loaded.length >= this.room;
      const content = full ? "No more tools can be loaded." : inWords(tools, advice);
      results.push({ role: "tool", tool_call_id: id, content });
    }
    return results;
  }
}

export type { ChatSearch, ResponsesSearch };

/** Tool search for one conversation over OpenAI's Responses API. */
export const responsesSearch = (index: Index, options?: LoaderOptions): ResponsesSearch =>
  new ResponsesSearch(index, options);

/** Tool search for one conversation over Chat Completions. It keeps within 128 tools. */
export const chatSearch = (index: Index, options?: LoaderOptions): ChatSearch =>
  new ChatSearch(index, options);
