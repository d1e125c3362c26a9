// The frame of the page: its tabs and its theme.
import { startAsk } from "./ask/ask.ts";
import { showBar, startBar } from "./bar.ts";
import { byId, onClick } from "./dom.ts";
import { startSearch } from "./search/search.ts";
import { keepSetting, setting } from "./settings.ts";
import { showProblem } from "./status.ts";
import { startTeach } from "./teach/teach.ts";
import { Workspace } from "./workspace.ts";

const VIEWS = ["search", "teach", "ask"];

const catalog = new Workspace("catalog");
const corpus = new Workspace("corpus");
const viewOf = (): string => VIEWS.find((view) => location.hash === `#/${view}`) ?? "search";
const current = (): Workspace => (viewOf() === "ask" ? corpus : catalog);

/** Clears the errors that the user has moved on from. A corpus's failure stands until the user settles it. */
function moveOn(): void {
  showProblem();
  catalog.dismiss();
}

function showView(): void {
  for (const view of VIEWS) {
    const selected = view === viewOf();
    byId(view).hidden = !selected;
    byId(`tab-${view}`).setAttribute("aria-selected", String(selected));
    byId(`tab-${view}`).tabIndex = selected ? 0 : -1;
  }
  moveOn();
  if (current().index || current().busy) showBar(current());
  else void current().open();
}

function select(view: string): void {
  if (view !== viewOf()) history.pushState(null, "", `#/${view}`);
  showView();
  byId(`tab-${view}`).focus();
}

for (const [place, view] of VIEWS.entries()) {
  byId(view).addEventListener("input", moveOn, { capture: true });
  onClick(`tab-${view}`, () => select(view));
  byId(`tab-${view}`).addEventListener("keydown", (event) => {
    const to = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    // With Alt or Command, an arrow is the browser's Back or Forward.
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    select(VIEWS.at(to % VIEWS.length) ?? view);
  });
}
addEventListener("hashchange", showView);

const { style } = document.documentElement;
style.colorScheme = setting<string>("theme") ?? "";
onClick("theme", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  keepSetting("theme", style.colorScheme);
});

// It waits for the first result, so that its own downloads don't compete with the page's.
const firstResult = new Promise((resolve) => {
  for (const workspace of [catalog, corpus]) workspace.onChange(resolve);
});
firstResult.then(() => navigator.serviceWorker?.register("offline.js")).catch(() => {});

startBar([catalog, corpus], current);
startSearch(catalog);
startTeach(catalog);
startAsk(corpus);
showView();
