import { type Index, ToolsiftError } from "toolsift";

/** The name of the tool with an id, or undefined if the index has none. */
async function nameOf(index: Index, id: string): Promise<string | undefined> {
  try {
    return (await index.get(id)).name;
  } catch (error) {
    // Several sources may share the id, and then it is the only name that fits them all.
    return error instanceof ToolsiftError && error.code === "not_found" ? undefined : id;
  }
}

/** The names of those of the ids that the index has. */
export async function namesOf(index: Index, ids: string[]): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  for (const id of new Set(ids)) {
    const name = await nameOf(index, id);
    if (name !== undefined) names.set(id, name);
  }
  return names;
}
