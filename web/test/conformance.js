// Runs the protocol's cases as internal/conformance does. It is bundled for Chromium and workerd.
import cases from "../../internal/conformance/cases.json" with { type: "json" };
import { hostHere } from "../src/guest.ts";

const hexOf = async (bytes) =>
  [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))]
    .map((b) => b.toString(16).padStart(2, "0"))
    .join("");

/** `read` gives a file of the repository. */
export async function transcriptOf(module, read) {
  const host = await hostHere(module);
  const [handles, blobs, lines] = [{}, {}, []];
  for (const { name, op, params, files = [], replies = [], save } of cases) {
    const attach = (file) =>
      file[0] === "@"
        ? read(file.slice(1))
        : file[0] === "$"
          ? blobs[file.slice(1)]
          : new TextEncoder().encode(file);
    const request = JSON.stringify({ op, params }).replace(
      /"\$(\w+)"/g,
      (whole, saved) => handles[saved] ?? whole,
    );
    let reply = host.call(request, await Promise.all(files.map(attach)));
    let response = JSON.parse(reply.text);
    for (let asked = 0; response.job; response = JSON.parse(reply.text)) {
      lines.push(`${name}: ${reply.text}`);
      const next = { job: response.job, ...(response.llm && replies[asked++]) };
      reply = host.call(JSON.stringify({ op: "step", params: next }), []);
    }
    handles[save] = response.result?.handle ?? handles[save];
    blobs[save] = reply.blob ?? new Uint8Array();
    lines.push(`${name}: ${reply.text} ${await hexOf(blobs[save])}`);
  }
  return lines;
}

export const over = (url) => async (path) =>
  new Uint8Array(await (await fetch(url + path)).arrayBuffer());
