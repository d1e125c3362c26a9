import type { Example, Index, LongWork, StoredRecord } from "toolsift";
import { chartOf } from "./chart.ts";
import { type Dataset, samples } from "./dataset.ts";
import { button, byId, count, enable, field, h, onClick } from "./dom.ts";
import { aboutOf } from "./search.ts";
import { showProblem, withProgress } from "./status.ts";

const LISTED = 8;
const SAMPLE_LESSON = "ship it";

/** Lists the hits of the lesson's request, and keeps those that the user has marked. */
function startMarking(catalog: Dataset, marked: Map<string, StoredRecord>): () => Promise<void> {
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

function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = Object.assign(h("a", ""), {
    href: URL.createObjectURL(new Blob([bytes])),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function startTeach(catalog: Dataset): void {
  const marked = new Map<string, StoredRecord>();
  const examples = new Map<string, Example>();
  const history: { policy?: string; chart: Element[] }[] = [];
  const listMarks = startMarking(catalog, marked);
  let busy = false;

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
    byId("sample-examples").hidden = !!catalog.files;
    if (chart) byId("chart").replaceChildren(...chart);
    byId("chart").hidden = !byId("chart").hasChildNodes();
    enable("train", examples.size > 0 && !busy);
    enable("undo", history.length > 0 && !busy);
    enable("download", !!catalog.index);
  }

  /** Runs a change of the policy, unless another catalog has been opened by the time that it ends. */
  async function change(name: string, work: (index: Index, hooks: LongWork) => Promise<Element[]>) {
    const { index } = catalog;
    if (!index) return;
    busy = true;
    show();
    const chart = await withProgress(name, (hooks) => work(index, hooks));
    busy = false;
    show(index === catalog.index ? chart : undefined);
    catalog.dispatchEvent(new Event("taught"));
    await listMarks();
  }

  const apply = (index: Index, policy?: string): Promise<void> =>
    policy ? index.applyPolicy(policy) : index.removePolicy();
  let original: string | undefined; // the policy that the catalog came with
  onClick("train", () =>
    change("Training", async (index, hooks) => {
      const policy = index.info.policy ? await index.exportPolicy() : undefined;
      if (history.length === 0) original = policy;
      // Training starts afresh from the list, so that an example that was removed from it is forgotten.
      await apply(index, original);
      const chart = await train(index, [...examples.values()], hooks).catch(async (error) => {
        await apply(index, policy);
        throw error;
      });
      history.push({ policy, chart: [...byId("chart").children] });
      return chart;
    }),
  );
  onClick("undo", () =>
    change("Undoing", async (index) => {
      const last = history.pop();
      await apply(index, last?.policy);
      return last?.chart ?? [];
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
  onClick("download", async () => {
    const bytes = await catalog.index?.save().catch(showProblem);
    if (bytes) download("tools.sift", bytes);
  });
  catalog.addEventListener("change", () => {
    for (const collection of [marked, examples]) collection.clear();
    history.length = 0;
    [field("lesson").value, field("other").value] = [catalog.files ? "" : SAMPLE_LESSON, ""];
    show([]);
    void listMarks();
  });
  show();
}
