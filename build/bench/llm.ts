// Records the table that build/llm/loop.py printed.
import { readFileSync } from "node:fs";
import { inRepository } from "./command.ts";
import { publish } from "./report.ts";

publish("llm", readFileSync(inRepository(".cache/llm.md"), "utf8").trim());
