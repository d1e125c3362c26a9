import type { Example, Index, LongWork, StoredRecord } from "toolsift";
import { button, byId, count, enable, field, h, onClick } from "../dom.ts";
import { aboutOf } from "../records.ts";
import { samples } from "../samples.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { chartOf } from "./chart.ts";

const LISTED = 8;
const SAMPLE_LESSON = "ship it";

/** Lists the hits of the lesson's request, and keeps those that the user has marked. */
function startMarking(catalog: Workspace, marked: Map<string, StoredRecord>): () => Promise<void> {
  let latest = 0;
  const ready = (): void =>
    enable("add-example", marked.size > 0 && !!field("lesson").value.trim());
  const markOf = (tool: StoredRecord, groups: string): HTMLElement => {
    const box = Object.assign(h("input", ""), { type: "checkbox", checked: marked.has(tool.id) });
    box.addEventListener("change", () => {
      if (box.checked) marked.set(tool.id, tool);
      else marked.delete(tool.id);
      ready();
    });
    return h(
      "label",
      "",
      box,
      h(
        "span",
        "",
        h("code", "", tool.name),
        " ",
        h("span", "tag", groups),
        h("span", "small", aboutOf(tool)),
      ),
    );
  };
  const list = async (): Promise<void> => {
    const turn = ++latest;
    const query = field("other").value.trim() || field("lesson").value.trim();
    const result = query
      ? await catalog.index?.search(query, { k: LISTED }).catch(showProblem)
      : undefined;
    if (turn !== latest) return;
    // An example names a tool by its id, so it teaches every source's tool of that id.
    const hits = (result?.hits ?? []).filter(
      (hit, at, all) => all.findIndex(({ id }) => id === hit.id) === at,
    );
    const groupsOf = ({ id }: StoredRecord): string =>
      result?.hits.flatMap((hit) => (hit.id === id ? hit.group : [])).join(" and ") ?? "";
    const others = [...marked.values()].filter(({ id }) => !hits.some((hit) => hit.id === id));
    const marks = [...others, ...hits].map((tool) => markOf(tool, groupsOf(tool) || tool.group));
    byId("marks").replaceChildren(
      ...(marks.length ? marks : [h("p", "small", "Type a request above.")]),
    );
    ready();
  };
  for (const id of ["lesson", "other"]) byId(id).addEventListener("input", list);
  return list;
}

/** Trains, and returns the chart. With too few examples to hold some out, it measures on the training examples. */
async function train(index: Index, examples: Example[], hooks: LongWork): Promise<HTMLElement[]> {
  const { heldOut, before, after, installed } = await index.align(examples, hooks);
  if (before?.[0] && after?.[0]) {
    const verdict = installed
      ? ""
      : " That was clearly worse, so only the examples’ own requests were taught.";
    const caption = `Each of ${count(heldOut, "example")} is scored by a policy that never saw it.`;
    return chartOf(caption + verdict, before[0], after[0]);
  }
  const measure = async (noPolicy: boolean) =>
    (await index.evaluate(examples, { noPolicy })).metrics[0];
  const [plain, taught] = [await measure(true), await measure(false)];
  const caption =
    "On your examples themselves. From five on, it can tell how it does on new requests.";
  return plain && taught ? chartOf(caption, plain, taught) : [];
}

export function startTeach(catalog: Workspace): void {
  const marked = new Map<string, StoredRecord>();
  const examples = new Map<string, Example>();
  const listMarks = startMarking(catalog, marked);

  function show(chart?: Element[]): void {
    const rows = [...examples.values()].map(({ query, gold }) => {
      const remove = button("quiet", "✕", () => {
        examples.delete(query);
        show();
        byId("train").focus();
      });
      remove.setAttribute("aria-label", `Remove the example ${query}`);
      const tools = h("code", "");
      const nameOf = async (id: string) =>
        (await catalog.index?.get(id).catch(() => {}))?.name ?? id;
      const ids = [gold ?? []].flat();
      void Promise.all(ids.map(nameOf)).then((names) => tools.append(names.join(", ")));
      return h("li", "", h("span", "", query, tools), remove);
    });
    byId("examples").replaceChildren(...rows);
    byId("examples-count").textContent = examples.size
      ? count(examples.size, "example")
      : "No examples yet";
    byId("sample-examples").hidden = !catalog.isSample;
    if (chart) byId("chart").replaceChildren(...chart);
    byId("chart").hidden = !byId("chart").hasChildNodes();
    enable("train", examples.size > 0);
  }

  onClick("train", () =>
    catalog.change("Training", async ({ index, hooks }) => {
      await index.removePolicy();
      show(await train(index, [...examples.values()], hooks));
    }),
  );
  onClick("add-example", () => {
    const query = field("lesson").value.trim();
    examples.set(query, { query, gold: [...marked.keys()] });
    marked.clear();
    [field("lesson").value, field("other").value] = ["", ""];
    field("lesson").focus();
    show();
    return listMarks();
  });
  onClick("sample-examples", async () => {
    for (const example of (await samples()).examples) examples.set(example.query, example);
    show();
  });
  catalog.onChange((cause) => {
    if (cause === "opened") {
      for (const collection of [marked, examples]) collection.clear();
      [field("lesson").value, field("other").value] = [catalog.isSample ? SAMPLE_LESSON : "", ""];
    }
    show(cause === "edited" ? undefined : []);
    void listMarks();
  });
  show();
}
