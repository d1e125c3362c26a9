// Turns YAML into JSON as the Go hosts do. Each value stays on its line, so the engine's errors point into the file.
import type { Alias, Document, LineCounter, Node, Scalar, YAMLMap } from "yaml";
import { type ErrorCode, ToolsiftError } from "./errors.ts";

type Parser = typeof import("./yaml-parser.js");

const MAX_BYTES = 64 << 20;
const MAX_DEPTH = 128;
const ALIAS_FACTOR = 20;
const ALIAS_SLACK = 8 << 20;
const TOO_DEEP = `the YAML is nested deeper than the limit of ${MAX_DEPTH} levels, or an alias holds itself`;

// The numbers of YAML 1.2's core schema, less those padded with zeros.
const DECIMAL = /^(?:\+|(-))?(?:(0|[1-9]\d*)(?:\.|(\.\d+))?|(\.\d+))([eE][+-]?\d+)?$/;
const RADIX = /^0(?:o[0-7]{1,256}|x[\da-fA-F]{1,256})$/;

/** A number keeps its digits. One that JSON would change or can't hold, as 007 or .inf, is text. */
function scalarJson({ source = "", type, tag }: Scalar): string {
  const isText = tag ? !/:(int|float|bool|null)$/.test(tag) : type !== "PLAIN";
  if (isText) return JSON.stringify(source);
  if (/^(|~|null|Null|NULL)$/.test(source)) return "null";
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(source)) return source.toLowerCase();
  if (RADIX.test(source)) return BigInt(source).toString();
  const [isDecimal, sign, whole = "0", ...rest] = DECIMAL.exec(source) ?? [];
  return isDecimal ? [sign, whole, ...rest].join("") : JSON.stringify(source);
}

class JsonWriter {
  json = "";
  #line = 1;
  readonly #targets = new Map<Alias, Node | undefined>();

  constructor(
    private readonly yaml: Parser,
    private readonly lines: LineCounter,
    private readonly label: string,
    private budget: number,
  ) {}

  writeDocument(document: Document): void {
    const [error] = document.errors;
    if (error?.code === "RESOURCE_EXHAUSTION") throw this.fail("limit", TOO_DEEP, error.pos[0]);
    if (error) throw this.fail("invalid", `malformed YAML: ${error.message}`, error.pos[0]);
    // The parser's own look-up would walk the document again for each alias.
    const anchors = new Map<string, Node>();
    this.yaml.visit(document, {
      Node: (_, node) => {
        if (this.yaml.isAlias(node)) this.#targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    const root = document.contents;
    if (this.yaml.isScalar(root) && scalarJson(root) === "null") return;
    this.write(root, 0);
    this.json += " ";
  }

  private fail(code: ErrorCode, message: string, offset = 0): ToolsiftError {
    const { line } = this.lines.linePos(offset);
    return new ToolsiftError({ code, message, source: this.label, line });
  }

  /** Counts a node against the limits, and gives what it stands for. */
  private enter(given: unknown, depth: number): Node | null {
    let node = given as Node | null;
    const offset = node?.range?.[0];
    if (this.yaml.isAlias(node)) {
      const message = `malformed YAML: unknown anchor ${node.source}`;
      node = this.#targets.get(node) ?? null;
      if (!node) throw this.fail("invalid", message, offset);
    }
    if (depth > MAX_DEPTH) throw this.fail("limit", TOO_DEEP, offset);
    this.budget -= 4 + (this.yaml.isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (this.budget < 0) {
      const message = `the YAML's aliases expand past the limit of ${ALIAS_FACTOR} times its size plus 8 MiB`;
      throw this.fail("limit", message, offset);
    }
    return node;
  }

  private goTo(node: Node | null): void {
    const { line } = this.lines.linePos(node?.range?.[0] ?? 0);
    for (; this.#line < line; this.#line++) this.json += "\n";
  }

  private write(given: unknown, depth: number): void {
    const node = this.enter(given, depth);
    this.goTo(node);
    if (this.yaml.isMap(node)) {
      this.json += "{";
      this.writeMembers(node, new Set(), depth);
      this.json += "}";
    } else if (this.yaml.isSeq(node)) {
      this.json += "[";
      for (const [place, item] of node.items.entries()) {
        if (place > 0) this.json += ",";
        this.write(item, depth + 1);
      }
      this.json += "]";
    } else {
      this.json += this.yaml.isScalar(node) ? scalarJson(node) : "null";
    }
  }

  /** Writes a mapping's own members, then those that its << keys merge in. */
  private writeMembers(mapping: YAMLMap, written: Set<string>, depth: number): void {
    const own = new Set<string>();
    const merged: unknown[] = [];
    for (const pair of mapping.items) {
      const key = this.enter(pair.key, depth);
      const offset = key?.range?.[0];
      if (!this.yaml.isScalar(key))
        throw this.fail("invalid", "a key must be plain text; quote it if it has braces", offset);
      const name = key.source ?? "";
      if (name === "<<" && key.type === "PLAIN") {
        const value = this.enter(pair.value, depth);
        merged.push(...(this.yaml.isSeq(value) ? value.items : [value]));
      } else if (own.has(name)) {
        throw this.fail("invalid", `the key "${name}" occurs twice in one mapping`, offset);
      } else if (!written.has(name)) {
        if (written.size > 0) this.json += ",";
        own.add(name);
        written.add(name);
        this.goTo(key);
        this.json += `${JSON.stringify(name)}:`;
        this.write(pair.value, depth + 1);
      }
    }
    for (const item of merged) {
      const other = this.enter(item, depth + 1);
      if (!this.yaml.isMap(other))
        throw this.fail("invalid", "<< must merge a mapping", other?.range?.[0]);
      this.writeMembers(other, written, depth + 1);
    }
  }
}

/** @internal */
export async function yamlToJson(label: string, utf8: Uint8Array): Promise<string> {
  if (utf8.length > MAX_BYTES) {
    const message = "the file is over the limit of 64 MiB for YAML; convert it to JSON";
    throw new ToolsiftError({ code: "limit", message, source: label });
  }
  const yaml = await import("./yaml-parser.js");
  const text = new TextDecoder().decode(utf8).replace(/\r\n?/g, "\n"); // the parser doesn't know a lone CR
  const lineCounter = new yaml.LineCounter();
  const documents = yaml.parseAllDocuments(text, {
    lineCounter,
    schema: "failsafe",
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
  });
  const writer = new JsonWriter(yaml, lineCounter, label, ALIAS_SLACK + ALIAS_FACTOR * text.length);
  for (const document of documents) writer.writeDocument(document);
  return writer.json;
}
