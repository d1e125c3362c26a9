import { fail } from "../errors.ts";
import type { Index } from "../search-index.ts";
import { type FollowOptions, follow, type LiveSource } from "./live.ts";

export type { FollowOptions, LiveSource };

/** What is used of a connected `Client` of either version of the official SDK. */
export interface McpClient {
  listTools(
    params?: { cursor?: string },
    options?: object,
  ): Promise<{ tools: { name: string }[]; nextCursor?: string }>;
  fallbackNotificationHandler?(notification: { method: string }): Promise<void>;
  getServerCapabilities(): { tools?: { listChanged?: boolean } } | undefined;
  getProtocolEra?(): string | undefined;
  listen?(filter: { toolsListChanged: boolean }): Promise<Subscription>;
}

interface Subscription {
  close(): Promise<void>;
  closed: Promise<string>;
}

const MAX_PAGES = 1000;
const RELISTEN_MILLISECONDS = 1000;

async function allTools(client: McpClient, label: string): Promise<object[]> {
  const pages: { name: string }[][] = [];
  const seen = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const params = cursor === undefined ? undefined : { cursor };
    const page = await client.listTools(params, { cacheMode: "refresh" });
    pages.push(page.tools);
    cursor = page.nextCursor ?? undefined;
    // An empty cursor is valid, but some servers end with one, and answer it with the first page again.
    const hasWrapped = params?.cursor === "" && page.tools[0]?.name === pages[0]?.[0]?.name;
    // Pages overlap if the list changes between them.
    if (cursor === undefined || hasWrapped || (cursor === "" && seen.has("")))
      return [...new Map(pages.flat().map((tool) => [tool.name, tool])).values()];
    if (seen.has(cursor) || seen.size === MAX_PAGES) {
      throw fail("limit", `${label}: the server repeats a cursor, or has over ${MAX_PAGES} pages`);
    }
    seen.add(cursor);
  }
}

/**
 * Keeps a source of the index equal to an MCP server's tools. If you set your own handler for
 * `tools/list_changed`, it takes the notices, so call `refresh` from it.
 */
export function followMcp(
  index: Index,
  label: string,
  client: McpClient,
  options: FollowOptions = {},
): Promise<LiveSource> {
  const listen = async (changed: () => void): Promise<() => void> => {
    const earlier = client.fallbackNotificationHandler?.bind(client);
    client.fallbackNotificationHandler = async (notification) => {
      if (notification.method === "notifications/tools/list_changed") changed();
      await earlier?.(notification);
    };
    let subscription: Subscription | undefined;
    let stopped = false;
    // From the protocol of 2026 on, notifications come only on a stream that the client asks for.
    const subscribe = async (): Promise<void> => {
      if (stopped) return;
      subscription = await client.listen?.({ toolsListChanged: true });
      if (stopped) await subscription?.close();
      void subscription?.closed.then((how) => {
        const again = () => subscribe().then(changed, options.onError ?? console.error);
        if (how === "remote") setTimeout(again, RELISTEN_MILLISECONDS);
      });
    };
    const notifies = client.getServerCapabilities()?.tools?.listChanged;
    if (notifies && client.getProtocolEra?.() === "modern") await subscribe();
    return () => {
      stopped = true;
      subscription?.close().catch(() => {});
    };
  };
  return follow(index, label, () => allTools(client, label), listen, options);
}
