// The index is the only store of examples: each change counts at once, and can be undone.
import type { AlignOptions, Examples } from "toolsift";
import { byId, count, download, field, onClick } from "../dom.ts";
import { samples } from "../samples.ts";
import { showProblem } from "../status.ts";
import type { Draft, Workspace } from "../workspace.ts";
import { startExamples } from "./examples.ts";
import { Lesson } from "./lesson.ts";
import { aboutOthers, type Measurement, signatureOf } from "./outcome.ts";

const MEASUREMENT = "teach.measurement";

async function align({ index, notes, hooks }: Draft, examples: Examples, options?: AlignOptions) {
  const alignment = await index.align(examples, { ...hooks, ...options });
  notes[MEASUREMENT] = { of: signatureOf(index.info), alignment } satisfies Measurement;
  return alignment;
}

async function importExamples(draft: Draft, file: File): Promise<string> {
  const total = (): number => draft.index.info.policy?.examples ?? 0;
  const before = total();
  const { skipped } = await align(draft, file);
  const added = `Imported ${file.name}, which added ${count(total() - before, "example")}.`;
  const replaced = before > 0 && "Where it repeats a request, its tools replace the earlier ones.";
  const left = skipped && `Skipped ${count(skipped, "line")} with no tool or with a context.`;
  return [added, replaced, left].filter(Boolean).join(" ");
}

async function retrain(draft: Draft): Promise<string> {
  await align(draft, [], { retrain: true });
  return "Trained again on these examples.";
}

export function startTeach(catalog: Workspace): void {
  const say = (text: string): void => {
    byId("examples-status").textContent = text;
  };

  /** Runs a change, and shows the sentence that it gives if it takes effect. */
  async function change(label: string, work: (draft: Draft) => Promise<string>): Promise<boolean> {
    let said = "";
    say("");
    const done = await catalog.change(label, async (draft) => {
      said = await work(draft);
    });
    if (done) say(said);
    return done;
  }

  const lesson = new Lesson(catalog, (example, replaces) =>
    change(replaces ? "Editing an example" : "Teaching an example", async (draft) => {
      await align(draft, [example], { remove: replaces ? [replaces] : [] });
      return `Taught “${example.query}”.`;
    }),
  );
  const removing = new Set<string>();
  startExamples(catalog, {
    Edit: (example) => lesson.edit(example),
    async Remove({ query }) {
      if (removing.has(query)) return;
      removing.add(query);
      await change("Removing an example", async (draft) => {
        await align(draft, [], { remove: [query] });
        return `Removed “${query}”. Undo brings it back.`;
      });
      removing.delete(query);
    },
  });

  async function addSamples(): Promise<void> {
    if (!catalog.index) void catalog.open();
    const [{ examples }] = await Promise.all([samples(), catalog.current()]);
    const { index } = catalog;
    if (!index) return; // the page says why
    const untaught: typeof examples = [];
    for (const example of examples) {
      const taught = await index.examples({ query: example.query });
      if (taught.length === 0) untaught.push(example);
    }
    if (untaught.length === 0) return say("Every sample request is already taught.");
    await change("Adding the sample examples", async (draft) => {
      await align(draft, untaught);
      const kept = examples.length - untaught.length;
      const own = kept ? ` Kept your own tools for ${count(kept, "request")}.` : "";
      return `Added ${count(untaught.length, "sample example")}.${own}`;
    });
  }

  async function exportExamples(): Promise<void> {
    const examples = (await (await catalog.current())?.examples()) ?? [];
    download("examples.jsonl", examples.map((example) => `${JSON.stringify(example)}\n`).join(""));
  }

  onClick("sample-examples", () => addSamples().catch(showProblem));
  onClick("export-examples", () => exportExamples().catch(showProblem));
  onClick("import-examples", () => field("examples-file").click());
  field("examples-file").addEventListener("change", () => {
    const file = field("examples-file").files?.[0];
    field("examples-file").value = "";
    if (file) void change("Importing examples", (draft) => importExamples(draft, file));
  });
  onClick("train", async () => {
    if (await change("Training", retrain)) byId("examples-count").focus();
  });
  catalog.onChange(() => {
    const [info, last] = [catalog.index?.info, catalog.note<Measurement>(MEASUREMENT)];
    const alignment = info && last?.of === signatureOf(info) ? last.alignment : undefined;
    byId("outcome").hidden = !info?.policy;
    byId("outcome-others").textContent = aboutOthers(alignment);
    const measured = !!alignment && !alignment.sinceTraining;
    byId("train").hidden = measured || !info?.policy?.usable;
    byId("sample-examples").hidden = !catalog.isSample;
    say("");
  });
}
