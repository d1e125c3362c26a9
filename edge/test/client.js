// A REST client that holds every response to the OpenAPI document.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Ajv from "ajv/dist/2020.js";
import { inRepository, TOKEN } from "./hosts.js";

export const spec = JSON.parse(readFileSync(inRepository("edge/internal/rest/openapi.json")));
const ajv = new Ajv({ strict: false }).addSchema(spec, "spec");
/** The operations that have answered with success. */
export const exercised = new Set();

function conforms(value, ...pointer) {
  const escaped = pointer.map((part) => encodeURIComponent(part.replaceAll("/", "~1")));
  const validate = ajv.getSchema(`spec#/${escaped.join("/")}/content/application~1json/schema`);
  assert.ok(validate(value), `${pointer.join(" ")}: ${JSON.stringify(validate.errors)}`);
}

function check(method, path, sent, { status, body }) {
  if (status >= 400) return conforms(body, "components", "responses", "Error");
  const fits = (route) => new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}(\\?|$)`).test(path);
  const route = Object.keys(spec.paths).find(fits);
  const operation = spec.paths[route][method];
  assert.ok(operation.responses[status], `${method} ${route} doesn't list ${status}`);
  exercised.add(operation.operationId);
  if (sent && method === "post") conforms(sent, "paths", route, method, "requestBody");
  if (operation.responses[status].content?.["application/json"])
    conforms(body, "paths", route, method, "responses", `${status}`);
}

/** A path with no leading slash is within /v1/indexes/. */
export function clientOf(url, token = TOKEN) {
  const request = (method) => async (path, body, headers) => {
    const whole = path.startsWith("/") ? path : `/v1/indexes/${path}`;
    const isValue = Array.isArray(body) || body?.constructor === Object;
    const response = await fetch(url + whole, {
      method: method.toUpperCase(),
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: isValue ? JSON.stringify(body) : body,
      duplex: "half",
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJSON = response.headers.get("content-type") === "application/json";
    const reply = {
      status: response.status,
      headers: response.headers,
      body: isJSON ? JSON.parse(bytes) : bytes,
    };
    check(method, whole, isValue && body, reply);
    return reply;
  };
  return Object.fromEntries(["get", "put", "post", "delete"].map((name) => [name, request(name)]));
}

export async function ok(pending) {
  const { status, body } = await pending;
  assert.ok(status < 300, `${status} ${JSON.stringify(body)}`);
  return body;
}

export async function refused(pending, status, phrase = /./) {
  const reply = await pending;
  assert.equal(reply.status, status, JSON.stringify(reply.body).slice(0, 500));
  assert.match(reply.body.error.message, phrase);
  const code = { 405: "method_not_allowed", 428: "precondition_required" }[status];
  if (code) assert.equal(reply.body.error.code, code);
  return reply;
}

export const ANY = { "if-match": "*" };
export const sample = (path) => readFileSync(inRepository(`catalogs/${path}`));
export const tool = (name, description = "A tool") => ({
  name,
  description,
  inputSchema: { type: "object" },
});
export const idsOf = ({ hits }) => hits.map(({ id }) => id);

export function formOf(files) {
  const form = new FormData();
  for (const [name, data] of files) form.append("file", new Blob([data]), name);
  return form;
}

export const workplace = () =>
  formOf(
    readdirSync(inRepository("catalogs/workplace")).map((name) => [
      name,
      sample(`workplace/${name}`),
    ]),
  );
export const trails = () =>
  formOf(["trails.csv", "places.jsonl"].map((name) => [name, sample(name)]));

export async function listen(t, listener, port = 0) {
  const server = createServer(listener);
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  t?.after(close);
  return { url: `http://127.0.0.1:${server.address().port}`, port: server.address().port, close };
}

/** A stand-in for a paid LLM, which gives the messages that are pushed to its `replies`, or else fails. */
export async function standIn(t) {
  const [requests, replies] = [[], []];
  const served = await listen(t, async (request, response) => {
    requests.push({ ...(await json(request)), headers: request.headers });
    const message = replies.shift();
    response
      .writeHead(message ? 200 : 400)
      .end(JSON.stringify(message ? { choices: [{ message }] } : { error: "down" }));
  });
  return { ...served, requests, replies };
}

export async function until(holds) {
  for (const end = Date.now() + 60_000; !(await holds()); ) {
    assert.ok(Date.now() < end, `it never held: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
