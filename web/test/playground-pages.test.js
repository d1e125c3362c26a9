import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, open } from "toolsift";
import { exactJson } from "toolsift/tools";
import { inputsOf } from "../playground/files.ts";
import { folderWith, inRepository } from "./helpers.js";

const PAGES = {
  "notes/closed.md": "  ## Closed *here* ##\nWords.",
  "notes/comment.md": "<!-- one\n\n# two -->\n\n<!-- three -->\n# After comments\nWords.",
  "notes/deep/code.md": "    # indented code\n\nWords.",
  "notes/deep/fence.mdx": "```\n---\n```\n# Too late",
  "notes/empty.md": "",
  "notes/latin.txt": Buffer.from("Caf\xe9\r====\rWords.", "latin1"),
  "notes/list.md": "- an item\n---\nWords.",
  "notes/matter.md":
    "---\nTitle: 1.10\nid: 9007199254740993\nserial: 9007199254740995\n---\nWords.",
  "notes/none.md": "---\n---\n# No fields",
  "notes/rules.md": "---\nJust prose\n---\nWords.",
  "notes/small.md": "### Too small\nWords.",
  "notes/tags.md": "---\ntags: red, blue\ntext: First\ndate: 2024-01-02\n---\n# C#\nWords.",
  "notes/toml.md": Buffer.from(
    '\ufeff+++\r\ntitle = "Thé"\r\nday = 2024-01-02\r\n+++\r\nTea.',
    "utf16le",
  ),
  "notes/underlined.markdown": "Two lines\nof title\n===\nWords.",
  "notes/.hidden/draft.md": "# Hidden",
};

const documentsOf = async (index) =>
  (await index.list()).map(({ id, name, record }) => [id, name, exactJson(record)]);

test("the page and the command make the same documents of a folder", async (t) => {
  const folder = folderWith(t, PAGES);
  const saved = join(folder, "notes.sift");
  const command = ["run", "./cmd/toolsift", "build", join(folder, "notes"), "-o", saved];
  execFileSync("go", command, { cwd: inRepository(""), stdio: "pipe" });

  const given = Object.entries(PAGES).map(([path, page]) => ({
    path,
    file: new File([page], path),
  }));
  const documents = await documentsOf(await build(await inputsOf(given)));
  assert.deepEqual(documents, await documentsOf(await open(readFileSync(saved))));
  assert.deepEqual(documents[0].slice(0, 2), ["9007199254740993", "1.10"]);
  assert.match(documents[0][2], /9007199254740995/);
});

test("a blank page is refused, so that it replaces nothing", async () => {
  const blank = { path: "notes.md", file: new File(["\ufeff\r\n"], "notes.md") };
  await assert.rejects(inputsOf([blank]), /no text in notes.md/);
});
