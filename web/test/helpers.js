import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { serve } from "../scripts/site.ts";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const sample = (path) => readFileSync(inRepository(`catalogs/${path}`));

export const workplace = readdirSync(inRepository("catalogs/workplace"))
  .filter((label) => !label.endsWith(".yaml"))
  .map((label) => ({ label, data: sample(`workplace/${label}`) }));
export const trails = ["trails.csv", "places.jsonl"].map((label) => ({
  label,
  data: sample(label),
}));

export const tool = (name, description) => ({ name, description, inputSchema: { type: "object" } });
export const idsOf = ({ hits }) => hits.map(({ id }) => id);

export function folderWith(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A stand-in for a paid API, which gives its replies in turn. A function takes the response over. */
export async function standIn(t, ...replies) {
  const requests = [];
  const served = await serve(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "content-type, authorization");
    if (request.method === "OPTIONS") return response.end();
    requests.push({ ...(await json(request)), path: request.url, headers: request.headers });
    const reply = replies[Math.min(requests.length, replies.length) - 1];
    response.setHeader("content-type", "application/json");
    return typeof reply === "function" ? reply(response) : response.end(JSON.stringify(reply));
  });
  t.after(served.close);
  return { url: served.url, requests };
}

/** Holds back each request for the fast model, until the test sends it on or refuses it. */
export function holdingModel(listener) {
  const held = [];
  const next = () => until(() => held.length > 0).then(() => held.shift());
  return {
    serving(request, response) {
      if (!request.url.endsWith("/fast.siftmodel.bin")) listener(request, response);
      else held.push({ request, response });
    },
    next,
    refuse: async () => (await next()).response.writeHead(503).end(),
    async send() {
      const { request, response } = await next();
      listener(request, response);
    },
  };
}

export const saying = (content) => ({
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }],
});

export function calling(name, input) {
  const call = { id: "c1", type: "function", function: { name, arguments: JSON.stringify(input) } };
  const message = { role: "assistant", content: null, tool_calls: [call] };
  return { choices: [{ index: 0, finish_reason: "tool_calls", message }] };
}

export async function until(holds) {
  while (!(await holds())) await new Promise((resolve) => setTimeout(resolve, 10));
}
