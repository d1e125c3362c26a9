import type { Workspace } from "./workspace.ts";

export const FILE_NAMES = { catalog: "tools.sift", corpus: "documents.sift" };

/** A module for Node that loads the workspace's download, and tries it on a request. */
export function snippetOf({ kind, model }: Workspace, request: string): string {
  const options = model === "precise" ? ', { model: "precise.siftmodel.bin" }' : "";
  const use = {
    catalog: `const { hits } = await index.search(${JSON.stringify(request || "send an email")});
console.log(hits.map((hit) => hit.name));`,
    corpus: `const answer = await index.ask(${JSON.stringify(request || "How many documents are there?")});
console.log(answer.text ?? answer.sentence?.passage);`,
  };
  return `import { open } from "toolsift";

const index = await open("${FILE_NAMES[kind]}"${options});
${use[kind]}
`;
}
