import type { Index } from "../search-index.ts";
import type { ToolDefinition } from "../types.ts";
import { type LoaderOptions, ToolLoader, whyNone } from "./tools.ts";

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

export const anthropicTool = ({
  name,
  description,
  inputSchema,
}: ToolDefinition): AnthropicTool => ({
  name,
  description,
  input_schema: inputSchema,
});

class AnthropicSearch extends ToolLoader {
  /** Send these with every request. Loaded tools are deferred, so the prompt cache survives. */
  get tools(): AnthropicTool[] {
    const loaded = this.loaded.map((tool) => ({
      ...anthropicTool(tool.definition),
      defer_loading: true,
    }));
    return [anthropicTool(this.search), ...loaded];
  }

  /** Answers the searches in a message's content. Other calls are yours to answer. */
  async answer(content: readonly object[]): Promise<AnthropicResult[]> {
    const results: AnthropicResult[] = [];
    for (const block of content as { type: string; id: string; name: string; input: unknown }[]) {
      if (block.type !== "tool_use" || block.name !== this.search.name) continue;
      const references = (await this.load(block.input)).map(({ definition }) => ({
        type: "tool_reference" as const,
        tool_name: definition.name,
      }));
      const none = [{ type: "text" as const, text: whyNone(block.input) }];
      results.push({
        type: "tool_result",
        tool_use_id: block.id,
        content: references.length ? references : none,
      });
    }
    return results;
  }
}

export type { AnthropicSearch };

/** Tool search for one conversation over Anthropic's Messages API. */
export const anthropicSearch = (index: Index, options?: LoaderOptions): AnthropicSearch =>
  new AnthropicSearch(index, options);
