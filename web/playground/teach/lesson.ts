// The form in which one example is written or edited.
import type { StoredExample } from "toolsift";
import { button, byId, enable, field, h, onClick, onSubmit } from "../dom.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { markOf, marksFor } from "./marks.ts";
import { Choices } from "./ticks.ts";
import { namesOf } from "./tools.ts";

const SAMPLE_REQUEST = "ship it";
const NEEDS_MODEL = "The tools will be listed here once the model has arrived.";

/** Teaches an example, in place of the one of the request `replaces`. It gives false if that fails. */
type Save = (example: StoredExample, replaces?: string) => Promise<boolean>;

export class Lesson {
  /** The names of the ticked tools, by id. */
  #ticked = new Map<string, string>();
  #choices = new Choices();
  /** The request of the example that is being edited. */
  #editing?: string;
  /** The example that the typed request already has. */
  #stored?: StoredExample;
  #awaitsStoredTools = false;
  #hasOpened = false;
  #saving = false;
  #latest = 0;
  #loaded = Promise.resolve();

  constructor(
    private readonly catalog: Workspace,
    private readonly save: Save,
  ) {
    field("lesson").addEventListener("input", () => {
      // Ticks belong to one request, unless the user is rewording an example.
      if (this.#editing === undefined) this.#showRequest();
      else this.#refresh();
    });
    field("other").addEventListener("input", () => this.#refresh());
    field("other").addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.#boxes[0]?.focus();
    });
    onSubmit("lesson-form", () => this.#submit());
    onClick("stop-editing", () => this.#clear());
    catalog.onChange((cause) => {
      // What was typed while the first catalog was on its way is meant for that catalog.
      const typed = this.#hasOpened ? "" : field("lesson").value;
      this.#hasOpened = true;
      if (cause === "opened") this.#begin(typed || (catalog.isSample ? SAMPLE_REQUEST : ""));
      else this.#refresh();
    });
    catalog.onPreview(() => byId("marks").replaceChildren(h("p", "small", NEEDS_MODEL)));
  }

  edit({ query }: StoredExample): void {
    this.#begin(query, query);
    field("lesson").focus();
  }

  get #request(): string {
    return field("lesson").value.trim();
  }

  get #ready(): boolean {
    return this.#ticked.size > 0 && !!this.#request && !this.#saving;
  }

  #begin(request: string, editing?: string): void {
    field("lesson").value = request;
    this.#choices.clear();
    this.#showRequest(editing);
  }

  #showRequest(editing?: string): void {
    field("other").value = "";
    [this.#editing, this.#stored, this.#awaitsStoredTools] = [editing, undefined, true];
    this.#ticked.clear();
    this.#choices.apply(this.#request, this.#ticked);
    this.#showTicks();
    this.#refresh();
  }

  #clear(): void {
    this.#begin("");
    field("lesson").focus();
  }

  async #submit(): Promise<void> {
    // A taught request's earlier tools must be ticked first, or saving would drop them.
    await this.#loaded;
    if (this.#ticked.size === 0) this.#boxes[0]?.focus();
    if (!this.#ready) return;
    const query = this.#request;
    this.#saving = true;
    this.#showTicks();
    const saved = await this.save({ query, gold: [...this.#ticked.keys()] }, this.#editing);
    this.#saving = false;
    // The next request may have been typed meanwhile.
    if (saved && this.#request === query) this.#clear();
    else this.#showTicks();
  }

  #refresh(): void {
    const turn = ++this.#latest;
    this.#loaded = this.#load(turn).catch((error) => {
      if (turn === this.#latest) showProblem(error);
    });
  }

  async #load(turn: number): Promise<void> {
    const [{ index }, request] = [this.catalog, this.#request];
    if (!index) return;
    const exampleOf = async (query?: string) =>
      query ? (await index.examples({ query }))[0] : undefined;
    const [stored, edited] = [await exampleOf(request), await exampleOf(this.#editing)];
    const marks = await marksFor(index, request, field("other").value.trim());
    const earlierTools = (edited ?? stored)?.gold ?? [];
    const known = [...earlierTools, ...this.#ticked.keys()];
    const names = await namesOf(index, known);
    if (turn !== this.#latest) return;

    if (this.#awaitsStoredTools) {
      for (const [id, name] of names) this.#ticked.set(id, name);
      this.#choices.apply(request, this.#ticked);
    }
    for (const id of known) if (!names.has(id)) this.#ticked.delete(id);
    [this.#stored, this.#editing, this.#awaitsStoredTools] = [stored, edited?.query, false];
    const gone = earlierTools.filter((id) => !names.has(id));
    byId("lesson-note").textContent = this.#note(gone);
    const rows = marks.map((mark) =>
      markOf(mark, (ticked) => this.#tick(mark.tool.id, ticked ? mark.tool.name : undefined)),
    );
    const hint = request ? "No tool matches. Find one above." : "Type a request above.";
    const focused = byId("marks").querySelector<HTMLInputElement>(":focus")?.value;
    byId("marks").replaceChildren(...(rows.length ? rows : [h("p", "small", hint)]));
    this.#boxes.find(({ value }) => value === focused)?.focus();
    this.#showTicks();
  }

  #note(gone: string[]): string {
    const [editing, taught] = [this.#editing, this.#stored?.query];
    const sentences = [];
    if (editing) sentences.push(`You are editing “${editing}”.`);
    if (taught && !editing) sentences.push(`You taught this as “${taught}”. Its tools are ticked.`);
    if (taught && editing && taught !== editing)
      sentences.push(`Saving also replaces “${taught}”.`);
    if (gone.length) sentences.push(`Saving drops ${gone.join(", ")}, which the catalog lacks.`);
    return sentences.join(" ");
  }

  get #boxes(): HTMLInputElement[] {
    return [...byId("marks").querySelectorAll("input")];
  }

  /** Ticks a tool, or unticks it if no name is given. */
  #tick(id: string, name?: string): void {
    this.#choices.add(this.#request, id, name);
    this.#choices.apply(this.#request, this.#ticked);
    this.#showTicks();
  }

  #showTicks(): void {
    for (const box of this.#boxes) box.checked = this.#ticked.has(box.value);
    const chips = [...this.#ticked].map(([id, name]) => {
      const chip = button("", `${name} ✕`, () => {
        this.#tick(id);
        byId("add-example").focus();
      });
      chip.setAttribute("aria-label", `Untick ${name}`);
      return h("li", "", chip);
    });
    byId("ticked").replaceChildren(...chips);
    const exists = this.#editing ?? this.#stored;
    byId("add-example").textContent = exists ? "Save this example" : "Add this example";
    byId("stop-editing").hidden = this.#editing === undefined;
    enable("add-example", this.#ready);
  }
}
