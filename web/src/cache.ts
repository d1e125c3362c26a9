// Keeps files in the browser's Cache Storage. The cache only saves time, so its failures are ignored.
import type { File } from "./files.ts";

const NAME = "toolsift";
const STAMP = "toolsift-stamp";

// A key has to be a URL, but is never fetched.
const keyOf = (name: string): string => `https://toolsift.invalid/${encodeURIComponent(name)}`;

/** Whether this page can cache: Cache Storage needs a secure context. */
export const canCache = (): boolean => typeof caches !== "undefined" && !!crypto.subtle;

/** Returns what `use` makes of the file kept under a name, if that has this stamp and isn't damaged. */
export async function recall<T>(
  name: string,
  stamp: string,
  use: (file: File) => Promise<T>,
): Promise<T | undefined> {
  try {
    const kept = await (await caches.open(NAME)).match(keyOf(name));
    if (kept?.headers.get(STAMP) === stamp)
      return await use(new Uint8Array(await kept.arrayBuffer()));
  } catch {
    // The caller makes it again, and writes over this.
  }
  return undefined;
}

export async function remember(name: string, stamp: string, file: File): Promise<void> {
  try {
    const response = new Response(file, { headers: { [STAMP]: stamp } });
    await (await caches.open(NAME)).put(keyOf(name), response);
  } catch {
    // The storage is full or blocked.
  }
}

export async function digestOf(files: File[]): Promise<string> {
  const hash = async (file: File): Promise<string> =>
    btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest("SHA-256", file))));
  return hash(new TextEncoder().encode((await Promise.all(files.map(hash))).join()));
}

/** Forgets every cached index and model. */
export async function clearCache(): Promise<void> {
  if (canCache()) await caches.delete(NAME);
}
