// What an index was taught outlasts an upload, and reaches only those who can write.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { ANY, clientOf, idsOf, ok, refused, tool } from "./client.js";
import { built, COMMAND, native, scratch, TOKEN, workerd, written } from "./hosts.js";
import { connect, VERSIONS } from "./mcp.js";

const mail = tool("send_mail", "Send an email");
const mute = tool("mute_chat", "Pause chat notifications");
const example = { query: "go dark for Zebedee", gold: ["mute_chat"] };
const secret = (name) => name.padEnd(20, "-");
const tokens = [
  { name: "reader", can: ["call", "llm"] },
  { name: "narrow", groups: ["tools"] },
  { name: "writer", can: ["write"] },
].map((token) => ({ ...token, token: secret(token.name) }));

const command = (...args) => execFileSync(COMMAND, args, { stdio: "pipe" });
const jsonFile = (name, value) => written(name, JSON.stringify(value));
const sources = [
  jsonFile("tools.json", [mail, mute]),
  written("pets.csv", "id,kind,age\nrex,dog,3\ntom,cat,5\nfido,dog,7\n"),
];
const path = scratch("taught.sift");
const question = { query: "how many dogs", answer: 2, gold: ["rex", "fido"] };
command("align", ...sources, "--examples", jsonFile("e.jsonl", example), "-o", path);
command("train", path, "--examples", jsonFile("q.jsonl", question), "-o", path);
const [taught, untaught] = [readFileSync(path), built(...sources)];
const policy = JSON.parse(command("policy", "export", path));

const teachingOf = ({ info }) => [info.policy?.examples, info.policy?.usable, !!info.trained];

for (const start of [native, workerd]) {
  describe(start.name, () => {
    let host, api;
    const as = (name) => clientOf(host.url, name && secret(name));
    before(async () => {
      host = await start({ config: { tokens, reads: "public" }, index: taught });
      api = clientOf(host.url);
    });
    after(() => host.stop());

    test("an upload keeps the teaching, unless it is fresh", async () => {
      await ok(api.put("a", taught));
      assert.deepEqual(teachingOf(await ok(api.put("a", [mail], ANY))), [1, 0, true]);
      const again = await ok(api.put("a?model=none", [mail, mute], ANY));
      assert.deepEqual(teachingOf(again), [1, 1, true]);
      assert.equal(idsOf(await ok(api.post("a/search", { query: example.query })))[0], "mute_chat");
      assert.deepEqual(teachingOf(await ok(api.put("a", untaught, ANY))), [1, 1, true]);
      assert.ok((await ok(api.get("a/file"))).equals(taught));
      await ok(api.put("a?fresh", untaught, ANY));
      assert.ok((await ok(api.get("a/file"))).equals(untaught));
    });

    test("a file that was downloaded earlier loses no later example", async () => {
      await ok(api.put("b", taught));
      await ok(api.post("b/align", [{ query: "ping Ann", gold: ["send_mail"] }]));
      assert.deepEqual(teachingOf(await ok(api.put("b", taught, ANY))), [2, 2, true]);
    });

    test("a second trained agent is refused, and nothing changes", async () => {
      const agent = { [Object.keys(policy.agent)[0]]: 0.123 };
      const [other, file] = [jsonFile("p.json", { toolsiftPolicy: 1, agent }), scratch("o.sift")];
      command("policy", "apply", ...sources, "--policy", other, "-o", file);
      await ok(api.put("c", taught));
      await refused(api.put("c", readFileSync(file), ANY), 409, /trained agent.*\?fresh/);
      assert.ok((await ok(api.get("c/file"))).equals(taught));
    });

    test("only a token that can write downloads examples", async () => {
      await ok(api.put("d", taught));
      assert.ok(taught.includes("Zebedee"));
      for (const file of ["d/file", "default/file"]) {
        assert.ok((await ok(as("writer").get(file))).equals(taught));
        for (const name of [null, "reader"])
          assert.ok((await ok(as(name).get(file))).equals(untaught));
        const part = await ok(as("narrow").get(file));
        assert.ok(part.includes("mute_chat") && !/zebedee/i.test(part));
      }
    });

    test("no other read tells of an example's words", async (t) => {
      const reader = as("reader");
      const mcp = await connect(t, VERSIONS[0], `${host.url}/mcp`);
      const seen = await Promise.all([
        ...["", "/records", "/fields"].map((route) => ok(reader.get(`default${route}`))),
        ok(reader.post("default/search", { query: "go dark", explain: true })),
        ok(reader.post("default/ask", { question: "go dark" })),
        mcp.call("search_tools", { query: "go dark" }),
        mcp.call("describe_tool", { id: "mute_chat" }),
      ]);
      assert.doesNotMatch(JSON.stringify(seen), /zebede/i);
    });

    test("one token closes every read", async (t) => {
      const closed = await start({ index: taught, storage: false });
      t.after(() => closed.stop());
      const anyone = clientOf(closed.url, null);
      for (const route of ["/v1/indexes", "default", "default/file", "default/records"])
        await refused(anyone.get(route), 401);
      for (const route of ["default/search", "default/ask", "/mcp"])
        await refused(anyone.post(route, {}), 401);
      await ok(anyone.get("/v1/health"));
      await ok(clientOf(closed.url, TOKEN).get("default"));
    });
  });
}

test("a deployed Worker with no token serves reads only if the config opens them", async (t) => {
  for (const [config, status] of [
    [{}, 403],
    [{ reads: "public" }, 200],
  ]) {
    const host = await workerd({ config, env: { TOOLSIFT_TOKEN: "" }, index: taught });
    t.after(() => host.stop());
    // Miniflare hands this to the local Worker, as a request for that name.
    const response = await host.runtime.dispatchFetch("https://tools.example/v1/indexes/default");
    assert.equal(response.status, status, await response.text());
  }
});
