import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { chatEndpoint } from "toolsift";
import { serve } from "../scripts/site.ts";
import { inRepository, saying, standIn } from "./helpers.js";

// The Go client runs these cases too.
const cases = JSON.parse(readFileSync(inRepository("internal/llm/testdata/failures.json")));

async function failureOf(endpoint) {
  const chat = async () => chatEndpoint(endpoint)({ messages: [], maxTokens: 9 }, {});
  const { name, message } = await chat().then(assert.fail, (error) => error);
  assert.equal(name, "ToolsiftError");
  assert.doesNotMatch(message, /secret|</);
  return message;
}

describe("a failure says what to check", { concurrency: true }, () => {
  for (const { name, status, body, want } of cases) {
    test(name, async (t) => {
      const { url } = await standIn(t, (response) => response.writeHead(status).end(body));
      const message = await failureOf({ url: `${url}?token=query-secret`, key: "sk-secret" });
      assert.ok(message.includes(want), message);
    });
  }

  test("a stopped server", async () => {
    const { url, close } = await serve(() => {});
    close();
    assert.match(await failureOf({ url }), /\(ECONNREFUSED\); check that the server is running/);
  });

  test("a hang, before the headers or after them, which isn't retried", async (t) => {
    for (const hang of [() => {}, (response) => response.write("{")]) {
      const { url, requests } = await standIn(t, hang);
      assert.match(await failureOf({ url, timeout: 300 }), /within 0.3 s; check that the server/);
      assert.ok(requests.length <= 1);
    }
  });

  test("a key in a header, in the URL, or with a line break", async (t) => {
    const { url } = await standIn(t, (response) => response.writeHead(401).end("no my-secret-1"));
    assert.match(await failureOf({ url, headers: { "api-key": "my-secret-1" } }), /no \(the key\)/);
    assert.match(await failureOf({ url: url.replace("//", "//me:secret@") }), /a password/);
    assert.match(await failureOf({ url, key: "secret\nkey" }), /a character that HTTP can't/);
  });
});

test("an https page is told of mixed content", async (t) => {
  globalThis.location = new URL("https://page.test/");
  t.after(() => delete globalThis.location);
  t.mock.method(globalThis, "fetch", () => Promise.reject(new TypeError("Failed to fetch")));
  const [remote, local] = await Promise.all(
    ["http://llm.test/v1", "http://localhost/v1"].map((url) => failureOf({ url })),
  );
  assert.match(remote, /mixed content/);
  assert.match(local, /server is running.*local network/);
});

test("a placeholder for a key doesn't hide which field was refused", async (t) => {
  const refuse = (response) => response.writeHead(400).end("max_tokens is not supported");
  const { url } = await standIn(t, refuse, saying("hello"));
  const reply = await chatEndpoint({ url, key: "x" })({ messages: [], maxTokens: 9 }, {});
  assert.equal(reply.content, "hello");
});
