import assert from "node:assert/strict";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { clientOf, idsOf, ok, refused, standIn, tool, trails, workplace } from "./client.js";
import { built, native, TOKEN, workerd } from "./hosts.js";

const secret = (name) => name.padEnd(20, "-");
const tokens = [
  { name: "reader" },
  { name: "team", can: ["write"], indexes: ["team"] },
  { name: "narrow", groups: ["mail", "places"] },
].map((token) => ({ ...token, token: secret(token.name) }));

for (const start of [native, workerd]) {
  describe(start.name, () => {
    let host, llm;
    const as = (name) => clientOf(host.url, name && secret(name));
    before(async () => {
      llm = await standIn();
      host = await start({
        config: { tokens, origins: ["https://App.example/"], llm: { url: llm.url } },
      });
      const api = clientOf(host.url);
      await ok(api.put("work", workplace()));
      await ok(api.put("trails", trails()));
      await ok(
        api.post("work/align", [
          { query: "go dark until noon", gold: ["chat_snooze_notifications"] },
        ]),
      );
    });
    after(() => Promise.all([host.stop(), llm.close()]));

    test("with no token set, reads are open on loopback and all else is off", async (t) => {
      const open = await start({
        env: { TOOLSIFT_TOKEN: "" },
        index: built("catalogs/trails.csv"),
        config: { llm: { url: llm.url } },
        storage: false,
      });
      t.after(() => open.stop());
      const api = clientOf(open.url, null);
      assert.equal(
        (await ok(api.post("default/ask", { question: "how many trails are there?" }))).answer,
        60,
      );
      assert.deepEqual(await ok(api.get("/v1/health")), { status: "ok" });
      await refused(api.put("x", [tool("a")]), 403, /is off.*TOOLSIFT_TOKEN/);
      await refused(api.delete("default"), 403);
      await refused(api.post("default/ask", { question: "why?", llm: true }), 403, /is off/);
      await refused(api.post("default/tools/filter", { condition: "is wet" }), 403, /is off/);
      await refused(clientOf(open.url, " ").put("x", [tool("a")]), 401);
      assert.equal(llm.requests.length, 0);
    });

    test("a token has its own rights and indexes", async () => {
      const query = { query: "send an email" };
      const { headers } = await refused(as(null).post("work/search", query), 401, /needs a token/);
      assert.match(headers.get("www-authenticate"), /^Bearer/);
      await refused(as("wrong").post("work/search", query), 401);
      await refused(as(null).post("/mcp/work", {}), 401);
      await ok(as("reader").post("work/search", query));
      await refused(as("reader").post("work/search", { ...query, llm: true }), 403, /LLM/);
      await refused(as("reader").post("work/align", [query]), 403, /writing/);
      await ok(as("team").put("team", [tool("a")]));
      for (const path of ["work", "work/file", "work/records", "absent"])
        await refused(as("team").get(path), 403);
      await refused(as("team").post("/mcp/work", {}), 403);
      await refused(as("team").delete("work"), 403);
      assert.deepEqual(
        (await ok(as("team").get("/v1/indexes"))).indexes.map(({ name }) => name),
        ["team"],
      );
    });

    test("a token's groups hold in search, describe and download", async () => {
      const api = as("narrow");
      const seen = [];
      for (const query of [
        "post a message in the channel",
        "`chat_post_message`",
        "go dark until noon",
      ]) {
        const { hits, rewrite } = await ok(
          api.post("work/search", { query, k: 1000, explain: true }),
        );
        assert.deepEqual([...new Set(hits.map(({ group }) => group))], ["mail"]);
        assert.deepEqual(rewrite, { text: query });
      }
      assert.deepEqual(
        idsOf(await ok(api.post("work/search", { query: "post", filter: { groups: ["chat"] } }))),
        [],
      );
      await ok(api.get("work/record?id=send_email"));
      await refused(api.get("work/record?id=chat_post_message"), 404);
      for (const path of ["work", "work/records?limit=1000"])
        seen.push(JSON.stringify(await ok(api.get(path))));
      const file = await ok(api.get("work/file"));
      assert.ok(file.equals(built("catalogs/workplace/mail.json")));
      assert.doesNotMatch(seen.join(), /chat_|chat\.json/);
    });

    test("and in aggregates, even with another token's set", async () => {
      const api = as("narrow");
      assert.equal((await ok(api.post("trails/tools/aggregate", { op: "count" }))).count, 24);
      assert.ok(
        !(await ok(api.get("trails/fields"))).fields.some(({ name }) => name === "length_km"),
      );
      const { set, count } = await ok(
        as("reader").post("trails/tools/keyword_search", { query: "lake", match: "any" }),
      );
      assert.ok((await ok(api.post("trails/tools/aggregate", { op: "count", set }))).count < count);
      const { evidence } = await ok(
        api.post("trails/ask", { question: "Where does the Tinder Wood Trail finish?", k: 100 }),
      );
      assert.deepEqual([...new Set(evidence.map(({ source }) => source))], ["places.jsonl"]);
    });

    test("only listed origins and its own may use it from a page", async () => {
      const from = (origin) => as("reader").post("work/search", { query: "mail" }, { origin });
      for (const origin of ["https://app.example", host.url])
        assert.equal((await from(origin)).headers.get("access-control-allow-origin"), origin);
      for (const origin of ["https://app.example.org", "http://app.example", "null"])
        assert.equal(
          (await refused(from(origin), 403, /origins/)).headers.get("access-control-allow-origin"),
          null,
        );
      await refused(as("reader").post("/mcp/work", {}, { origin: "https://other.example" }), 403);
      const headers = {
        origin: "https://app.example",
        "access-control-request-headers": "authorization,if-match",
      };
      const preflight = await fetch(`${host.url}/v1/indexes/work`, { method: "OPTIONS", headers });
      assert.equal(preflight.status, 204);
      assert.equal(preflight.headers.get("access-control-allow-headers"), "authorization,if-match");
    });

    test("a body that never comes runs out of time", async (t) => {
      const hasty = await start({ config: { limits: { seconds: 0.3 } } });
      t.after(() => hasty.stop());
      const socket = connect(new URL(hasty.url).port, "127.0.0.1");
      socket.write(
        `POST /v1/indexes/a/search HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Length: 9\r\n\r\n{`,
      );
      assert.match(
        String(await new Promise((resolve) => socket.once("data", resolve))),
        /^HTTP\/1.1 408/,
      );
      socket.destroy();
    });
  });
}

test("on loopback, a page can't reach it by a name of its own", async (t) => {
  const { url, stop } = await native({ config: { hosts: ["tools.example"], reads: "public" } });
  t.after(() => stop());
  const asHost = (host) =>
    new Promise((resolve) =>
      request(`${url}/v1/indexes`, { headers: { host } }, resolve).end(),
    ).then(text);
  assert.match(await asHost("rebound.example:8080"), /forbidden/);
  assert.match(await asHost("tools.example"), /"indexes"/);
});
