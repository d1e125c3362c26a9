// The protocol's cases, over REST. The module answers each too, and the two must agree.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { clientOf, formOf, ok, standIn } from "./client.js";
import { inRepository, native, scratch, workerd } from "./hosts.js";

const cases = JSON.parse(readFileSync(inRepository("internal/conformance/cases.json")));
const TRANSCRIPT = scratch("transcript");
execFileSync("go", ["test", "-count=1", "-run", "Conformance", "./wasm"], {
  cwd: inRepository(""),
  env: { ...process.env, TRANSCRIPT },
});
const transcript = readFileSync(TRANSCRIPT, "utf8")
  .split("\n")
  .flatMap((line) => {
    const [, response, digest] = /^[^{]*(\{"(?:result|error)".*) (\w{64})$/.exec(line) ?? [];
    return response ? { ...JSON.parse(response), digest } : [];
  });
assert.equal(transcript.length, cases.length);

const fileOf = (file) => (file[0] === "@" ? readFileSync(inRepository(file.slice(1))) : file);
const withoutHandles = (key, value) => (key === "set" ? undefined : value);

/** Each gives what REST has for a case, or nothing where it has no such request. */
function routesOf(api) {
  const info = async (reply) => ({
    status: reply.status,
    body: reply.body.info ? { info: reply.body.info, alignment: reply.body.alignment } : reply.body,
  });
  return {
    async build({ model, sources }, { files = [], save = "unsaved" }) {
      if (files.length !== sources.length || sources.some(({ vectors }) => vectors)) return;
      const form = formOf(sources.map(({ label }, i) => [label, fileOf(files[i])]));
      const types = Object.entries(sources[0].types ?? {}).map(
        (type) => `&field=${type.join("=")}`,
      );
      return info(await api.put(`${save}?model=${model ? "fast" : "none"}${types.join("")}`, form));
    },
    open: async (_, { files: [file], save }) =>
      file[0] === "$" && info(await api.put(save, await ok(api.get("built/file")))),
    async align({ index, ...options }, { save = "unsaved" }) {
      const { examples, ...flags } = options;
      if (examples.some(({ line }) => line)) return;
      await ok(api.put(save, await ok(api.get(`${index}/file`))));
      return info(await api.post(`${save}/align?${new URLSearchParams(flags)}`, examples));
    },
    async save({ index }) {
      const digest = createHash("sha256")
        .update(await ok(api.get(`${index}/file`)))
        .digest("hex");
      return { status: 200, body: {}, digest };
    },
    search: ({ index, ...request }) => api.post(`${index}/search`, request),
    ask: ({ index, stream: _, ...request }) => api.post(`${index}/ask`, request),
    fields: async ({ index }) => ({
      status: 200,
      body: (await ok(api.get(`${index}/fields`))).fields,
    }),
    callTool: (params) => api.post(`trails/tools/${params.name}`, params.arguments),
  };
}

for (const start of [native, workerd]) {
  test(`${start.name} answers as the module does`, async (t) => {
    const llm = await standIn(t);
    const host = await start({ config: { llm: { url: llm.url } } });
    t.after(() => host.stop());
    const [routes, made] = [routesOf(clientOf(host.url)), new Set([undefined])];
    let compared = 0;
    for (const [i, step] of cases.entries()) {
      const params = { ...step.params, index: step.params.index?.slice(1) };
      if (!made.has(params.index) || step.replies?.some(({ error }) => error)) continue;
      llm.replies.push(
        ...(step.replies ?? []).map(({ reply }) => ({
          content: reply.content,
          tool_calls: reply.toolCalls,
        })),
      );
      const got = await routes[step.op]?.(params, step);
      if (!got) continue;
      const { result, error, digest } = transcript[i];
      if (error) assert.equal(got.body.error?.code, error.code, step.name);
      else {
        const [ours, theirs] = [got.body, { ...result, handle: undefined }];
        const plain = (value) => JSON.parse(JSON.stringify(value, withoutHandles));
        assert.deepEqual(plain(ours), plain(Array.isArray(result) ? result : theirs), step.name);
        assert.equal(got.digest ?? digest, digest, step.name);
        made.add(step.save);
      }
      compared++;
    }
    assert.ok(compared >= 29, `only ${compared} cases`);
  });
}
