import type { StoredRecord } from "toolsift";
import { definitionOf } from "toolsift/tools";

export const aboutOf = (stored: StoredRecord): string =>
  String(definitionOf(stored).description || stored.record.text || "").slice(0, 600);
