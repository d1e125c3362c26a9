// The bar above every screen: what is open, its sources and model, Undo, Download and the code.
import type { Info } from "toolsift";
import {
  button,
  byId,
  count,
  download,
  enable,
  field,
  h,
  listed,
  onClick,
  showNotice,
} from "./dom.ts";
import type { ModelName } from "./history.ts";
import { labelsOf, PRECISE_SIZE } from "./indexing.ts";
import { onFiles } from "./picking.ts";
import { clearSettings } from "./settings.ts";
import { FILE_NAMES, snippetOf } from "./snippet.ts";
import { showProblem, showStanding } from "./status.ts";
import { clearStore } from "./store.ts";
import type { Workspace } from "./workspace.ts";

const HINTS = {
  catalog: "Drop in MCP, OpenAI or Anthropic tools, or OpenAPI.",
  corpus: "Drop in CSV, Excel, JSON or a folder of Markdown.",
};
const PANELS = ["sources", "code"];

function nameOf({ searchable: index, isSample, kind }: Workspace): string {
  if (isSample) return `Sample ${kind}`;
  return (index && listed(labelsOf(index))) || `Empty ${kind}`;
}

function contentsOf({ tools, documents, sources, policy }: Info): string {
  const records = [tools && count(tools, "tool"), documents && count(documents, "document")];
  const taught = policy ? `, taught ${count(policy.examples, "example")}` : "";
  return `${records.filter(Boolean).join(" and ") || "nothing"} from ${count(sources.length, "source")}${taught}`;
}

function showAbout(workspace: Workspace): void {
  const { searchable: index, kind, busy, isSample } = workspace;
  const about = index
    ? [h("strong", "", nameOf(workspace)), ` · ${contentsOf(index.info)}.`]
    : [busy ? `Opening the ${kind}…` : `No ${kind} is open.`];
  const hinting = (isSample && !workspace.history.undoable) || index?.info.sources.length === 0;
  byId("source-about").replaceChildren(...about, h("span", "hint", hinting && ` ${HINTS[kind]}`));
}

function showSources(workspace: Workspace): void {
  const rowOf = ({ label, format, records }: Info["sources"][number]): HTMLElement => {
    const remove = button("quiet", "Remove", () => {
      byId("show-sources").focus(); // this button is about to go
      void workspace.remove(label);
    });
    remove.setAttribute("aria-label", `Remove ${label}`);
    const about = h("span", "small", `${format}, ${count(records, "record")}`);
    return h("li", "", h("span", "", label, " ", about), remove);
  };
  byId("source-list").replaceChildren(...(workspace.index?.info.sources.map(rowOf) ?? []));
}

function showFailure(workspace: Workspace): void {
  const { failure, index, kind, busy } = workspace;
  const choice = (label: string, act: () => unknown): HTMLElement =>
    button("", label, () => {
      byId("choose").focus();
      act();
    });
  if (!failure) {
    const retry = choice("Try again", () => workspace.open());
    const message = workspace.preview ? "The model hasn’t arrived." : `The ${kind} isn’t open.`;
    const closed = { message, choices: [retry] };
    showStanding(index || busy ? undefined : closed);
    return;
  }
  const keep = index && kind === "corpus" ? `Keep asking ${nameOf(workspace)}` : "Dismiss";
  const choices = [choice(keep, () => workspace.dismiss())];
  if (failure.isClash) {
    const replace = () => workspace.add(failure.given, undefined, true);
    choices.unshift(choice("Open it in place of the sources", replace));
  }
  const heldBack = failure.heldBack
    ? "Your question wasn’t asked, because the last file didn’t open. "
    : "";
  showStanding({ message: heldBack + failure.message, choices });
}

function showNotices({ history, remark }: Workspace): void {
  const warnings = history.state?.warnings ?? [];
  byId("warnings-count").textContent = count(warnings.length, "warning");
  byId("warnings-first").textContent = warnings[0] ?? "";
  byId("warnings-list").replaceChildren(...warnings.map((warning) => h("li", "", warning)));
  byId("warnings").hidden = warnings.length === 0;
  const advice = "so a reload will lose your changes. Download the index to keep it.";
  showNotice("storage", history.trouble && `${history.trouble}, ${advice}`);
  showNotice("remark", remark);
}

function showCode(workspace: Workspace): void {
  const request = field(workspace.kind === "corpus" ? "question" : "query").value.trim();
  const code = snippetOf(workspace, request);
  if (byId("snippet").textContent === code) return;
  byId("snippet").textContent = code;
  byId("serve-command").textContent = `toolsift serve ${FILE_NAMES[workspace.kind]}`;
  byId("precise-file").hidden = workspace.model !== "precise";
  byId("code-copied").textContent = "";
}

export function showBar(workspace: Workspace): void {
  const { undoable, state } = workspace.history;
  for (const show of [showAbout, showSources, showFailure, showNotices, showCode]) show(workspace);
  const undo = undoable ? `Undo ${undoable.replace(/^./, (first) => first.toLowerCase())}` : "Undo";
  Object.assign(byId("undo"), { textContent: undo, title: undo });
  enable("undo", !!undoable);
  enable("download", !!state || workspace.busy);
  byId("use-sample").hidden = workspace.isSample && !undoable;
  if (!workspace.busy) field("model").value = workspace.model;
}

function showPanel(shown?: string): void {
  for (const panel of PANELS) {
    byId(panel).hidden = panel !== shown;
    byId(`show-${panel}`).setAttribute("aria-expanded", String(panel === shown));
  }
}

async function copyCode(): Promise<void> {
  try {
    await navigator.clipboard.writeText(byId("snippet").textContent ?? "");
    byId("code-copied").textContent = "Copied.";
  } catch {
    getSelection()?.selectAllChildren(byId("snippet"));
    byId("code-copied").textContent = "The clipboard is barred here, so copy the selected code.";
  }
}

async function clearAll(all: Workspace[]): Promise<void> {
  if (!confirm("Clear all files, examples, training and settings? This can’t be undone.")) return;
  await Promise.all(all.map((workspace) => workspace.save()));
  try {
    await clearStore();
  } catch (error) {
    const isBlocked = all.some(({ history }) => history.trouble);
    if (!isBlocked) return showProblem(error);
  }
  clearSettings();
  for (const { history } of all) history.unstored = false;
  // Unlike a reload, this doesn't let the browser fill the controls in again.
  location.replace(location.pathname);
}

export function startBar(all: Workspace[], current: () => Workspace): void {
  for (const workspace of all)
    workspace.onStatus(() => workspace === current() && showBar(workspace));
  for (const panel of PANELS) {
    onClick(`show-${panel}`, () => showPanel(byId(panel).hidden ? panel : undefined));
  }
  byId("bar").addEventListener("keydown", ({ key }) => {
    const open = PANELS.find((panel) => !byId(panel).hidden);
    if (key !== "Escape" || !open) return;
    byId(`show-${open}`).focus();
    showPanel();
  });
  for (const type of ["input", "click"]) addEventListener(type, () => showCode(current()));
  byId("precise-option").textContent = `precise, ${PRECISE_SIZE}`;
  byId("model").addEventListener("change", () =>
    current().setModel(field("model").value as ModelName),
  );
  onFiles((given) => current().add(given));
  onClick("undo", () => current().undo());
  onClick("use-sample", () => current().useSample());
  onClick("download", async () => {
    const workspace = current();
    const saved = await workspace.save();
    if (saved) download(FILE_NAMES[workspace.kind], saved);
  });
  onClick("copy-code", copyCode);
  onClick("clear", () => clearAll(all));
  addEventListener("beforeunload", (event) => {
    if (all.some(({ isAtRisk }) => isAtRisk)) event.preventDefault();
  });
}
