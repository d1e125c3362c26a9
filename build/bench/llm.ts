// Records the table that a recipe in build/train/llm printed.
import { readFileSync } from "node:fs";
import { inRepository } from "./command.ts";
import { publish } from "./report.ts";

const name = process.argv[2] ?? "";
publish(name, readFileSync(inRepository(`.cache/${name}.md`), "utf8").trim());
