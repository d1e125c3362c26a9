// The frame of the page: its tabs, its theme, and the files that are dropped on it.
import { startAsk } from "./ask/ask.ts";
import { byId, download, field, h, onClick } from "./dom.ts";
import { startSearch } from "./search/search.ts";
import { showProblem } from "./status.ts";
import { startTeach } from "./teach/teach.ts";
import { Workspace } from "./workspace.ts";

const VIEWS = ["search", "teach", "ask"];
const HINTS = {
  catalog: "Drop in MCP, OpenAI or Anthropic tools, or OpenAPI, as JSON or YAML.",
  corpus: "Drop in your own as CSV, JSON or YAML.",
};

const catalog = new Workspace("catalog");
const corpus = new Workspace("corpus");
const viewOf = (): string => VIEWS.find((view) => location.hash === `#/${view}`) ?? "search";
const currentWorkspace = (): Workspace => (viewOf() === "ask" ? corpus : catalog);

function showSource(): void {
  const workspace = currentWorkspace();
  const [name, holds] = workspace.describe() ?? [];
  const hint = workspace.isSample ? ` ${HINTS[workspace.kind]}` : "";
  const idle = workspace.busy
    ? `Opening the ${workspace.kind}…`
    : `No ${workspace.kind} is open.${hint}`;
  byId("source-about").replaceChildren(
    ...(name ? [h("strong", "", name), ` · ${holds}.${hint}`] : [idle]),
  );
  byId("use-sample").hidden = workspace.index ? workspace.isSample : workspace.busy;
  byId("undo").hidden = !workspace.undoable;
  const warnings = workspace.index?.info.warnings ?? [];
  byId("warnings").replaceChildren(...warnings.map((warning) => h("li", "", warning)));
  byId("warnings").hidden = warnings.length === 0 || !byId("problem").hidden;
}

function open(files?: File[]): void {
  if (files?.length !== 0) void currentWorkspace().load(files);
  showSource();
}

function showView(): void {
  for (const view of VIEWS) {
    const selected = view === viewOf();
    byId(view).hidden = !selected;
    byId(`tab-${view}`).setAttribute("aria-selected", String(selected));
    byId(`tab-${view}`).tabIndex = selected ? 0 : -1;
  }
  showProblem();
  if (currentWorkspace().index || currentWorkspace().busy) showSource();
  else open();
}

function select(view: string): void {
  history.replaceState(null, "", `#/${view}`);
  showView();
  byId(`tab-${view}`).focus();
}

for (const [place, view] of VIEWS.entries()) {
  onClick(`tab-${view}`, () => select(view));
  byId(`tab-${view}`).addEventListener("keydown", (event) => {
    const to = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    select(VIEWS.at(to % VIEWS.length) ?? view);
  });
}
addEventListener("hashchange", showView);

const THEME = "toolsift-theme";

function remembered(use: () => void): void {
  try {
    use();
  } catch {
    // Storage is blocked, so the theme lasts only as long as the page.
  }
}

onClick("theme", () => {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  remembered(() => localStorage.setItem(THEME, style.colorScheme));
});
remembered(() => {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
});

onClick("undo", () => currentWorkspace().undo());
onClick("download", async () => {
  const bytes = await currentWorkspace().save();
  if (bytes) download(viewOf() === "ask" ? "documents.sift" : "tools.sift", bytes);
});
onClick("choose", () => field("files").click());
onClick("use-sample", () => {
  byId("choose").focus(); // this button is about to be hidden
  open();
});
field("files").addEventListener("change", () => {
  open([...(field("files").files ?? [])]);
  field("files").value = "";
});
for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") open([...event.dataTransfer.files]);
  });
}

for (const workspace of [catalog, corpus]) {
  workspace.onStatus(showSource);
  // It waits for the first result, so that its own downloads don't compete with the page's.
  const keepOffline = () => navigator.serviceWorker?.register("offline.js").catch(() => {});
  workspace.onChange(keepOffline);
}
startSearch(catalog);
startTeach(catalog);
startAsk(corpus);
showView();
