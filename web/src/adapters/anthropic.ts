import type { Index } from "../search-index.ts";
import type { JsonObject, ToolDefinition } from "../types.ts";
import { inWords, withAdvice } from "./advice.ts";
import { portable } from "./schemas.ts";
import { type LoaderOptions, ToolLoader } from "./tools.ts";

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: ToolDefinition["inputSchema"];
  defer_loading?: boolean;
}

export interface AnthropicResult {
  type: "tool_result";
  tool_use_id: string;
  content: ({ type: "tool_reference"; tool_name: string } | { type: "text"; text: string })[];
}

const MAX_KEY = 64;

/** Finds other names for the parameters that Anthropic refuses, such as `filter[id]` and `$top`. */
function aliasesOf({ properties }: JsonObject): Map<string, string> {
  const taken = new Set(Object.keys(properties ?? {}));
  const aliases = new Map<string, string>();
  for (const key of [...taken]) {
    if (/^[\w.-]+$/.test(key) && key.length <= MAX_KEY) continue;
    const words = key.match(/[\w.-]+/g) ?? ["parameter"];
    const stem = words.join("_").slice(0, MAX_KEY - 8);
    let alias = stem;
    for (let n = 2; taken.has(alias); n++) alias = `${stem}_${n}`;
    taken.add(alias);
    aliases.set(key, alias);
  }
  return aliases;
}

const renamed = (object: object, names: Map<string, string>): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [names.get(key) ?? key, value]));

export function anthropicTool({ name, description, ...tool }: ToolDefinition): AnthropicTool {
  const inputSchema = portable(tool.inputSchema);
  const aliases = aliasesOf(inputSchema);
  if (aliases.size === 0) return { name, description, input_schema: inputSchema };
  const properties = renamed(inputSchema.properties, aliases);
  const required = inputSchema.required?.map((key: string) => aliases.get(key) ?? key) ?? [];
  return { name, description, input_schema: Object.assign(inputSchema, { properties, required }) };
}

class AnthropicSearch extends ToolLoader {
  /** Send these with every request. Loaded tools are deferred, so the prompt cache survives. */
  get tools(): AnthropicTool[] {
    const loaded = this.loaded.map((tool) => ({
      ...anthropicTool(withAdvice(tool.definition, tool.advice)),
      defer_loading: true,
    }));
    return [anthropicTool(this.search), ...loaded];
  }

  /** Gives a call's input under the catalog's own names for its parameters. */
  inputOf({ name, input }: { name: string; input: unknown }): JsonObject {
    const aliases = aliasesOf(this.resolve(name)?.definition.inputSchema ?? {});
    return renamed(input ?? {}, new Map([...aliases].map(([key, alias]) => [alias, key])));
  }

  /** Answers the searches in a message's content. Other calls are yours to answer. */
  async answer(
    blocks: readonly object[],
    messages?: readonly object[],
  ): Promise<AnthropicResult[]> {
    const results: AnthropicResult[] = [];
    for (const block of blocks as { type: string; id: string; name: string; input: unknown }[]) {
      if (block.type !== "tool_use" || block.name !== this.search.name) continue;
      const content = await this.contentFor(block.input, messages);
      results.push({ type: "tool_result", tool_use_id: block.id, content });
    }
    return results;
  }

  /**
   * The API refuses a result that has both references and text. So advice travels in the definitions
   * of the tools that a search loads, and as text if it loads none.
   */
  private async contentFor(
    input: unknown,
    messages?: readonly object[],
  ): Promise<AnthropicResult["content"]> {
    const before = this.loaded.length;
    const { tools, advice } = await this.find(input, { messages });
    const needsText = tools.length === 0 || (advice && this.loaded.length === before);
    if (needsText) return [{ type: "text", text: inWords(tools, advice) }];
    return tools.map(({ definition }) => ({ type: "tool_reference", tool_name: definition.name }));
  }
}

export type { AnthropicSearch };

/** Tool search for one conversation over Anthropic's Messages API. */
export const anthropicSearch = (index: Index, options?: LoaderOptions): AnthropicSearch =>
  new AnthropicSearch(index, options);
