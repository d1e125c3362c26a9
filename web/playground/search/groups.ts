// The filter by group. It lists a few groups at a time, since a catalog may have thousands.
import type { Index } from "toolsift";
import { byId, count, enable, field, h, onClick } from "../dom.ts";
import { keepSetting, setting } from "../settings.ts";
import { showProblem } from "../status.ts";
import type { Workspace } from "../workspace.ts";

const SETTING = "search.groups";
const LISTED = 16;
const PAGE = 2000;

/** The number of records in each group. */
type Sizes = Map<string, number>;

const counted = new WeakMap<Index, Promise<Sizes>>();

async function countGroups(index: Index): Promise<Sizes> {
  const sizes: Sizes = new Map();
  for (let offset = 0; offset < index.info.tools + index.info.documents; offset += PAGE) {
    for (const { group } of await index.list({ offset, limit: PAGE }))
      sizes.set(group, (sizes.get(group) ?? 0) + 1);
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return new Map([...sizes].sort(([a], [b]) => compare(a, b)));
}

/** This reads every record, so it is done once, and only when the filter is used. */
function sizesOf(index: Index): Promise<Sizes> {
  const sizes = counted.get(index) ?? countGroups(index);
  counted.set(index, sizes);
  return sizes;
}

export class GroupFilter {
  #chosen = setting<string[]>(SETTING) ?? [];

  constructor(
    private readonly catalog: Workspace,
    private readonly changed: () => void,
  ) {
    const redraw = () => this.#draw().catch(showProblem);
    const open = (isOpen: boolean): void => {
      byId("groups-panel").hidden = !isOpen;
      byId("groups").setAttribute("aria-expanded", String(isOpen));
      byId(isOpen ? "group-query" : "groups").focus();
      void redraw();
    };
    onClick("groups", () => open(!!byId("groups-panel").hidden));
    byId("groups-panel").addEventListener("keydown", ({ key }) => key === "Escape" && open(false));
    byId("group-query").addEventListener("input", redraw);
    onClick("all-groups", () => {
      this.#choose([]);
      void redraw();
    });
    catalog.onChange(redraw);
    catalog.onPreview(redraw);
  }

  /** The groups to search, or undefined for all. A chosen group that the catalog doesn't have now is passed over. */
  async groupsIn(index: Index): Promise<string[] | undefined> {
    const sizes = this.#chosen.length > 0 ? await sizesOf(index) : undefined;
    const groups = this.#chosen.filter((group) => sizes?.has(group));
    return groups.length > 0 ? groups : undefined;
  }

  #choose(groups: string[]): void {
    this.#chosen = groups;
    keepSetting(SETTING, groups);
    summarize(groups);
    this.changed();
  }

  async #draw(): Promise<void> {
    const index = this.catalog.searchable;
    if (!index) return;
    const sizes: Sizes = byId("groups-panel").hidden ? new Map() : await sizesOf(index);
    const chosen = new Set(await this.groupsIn(index));
    if (index !== this.catalog.searchable) return;
    summarize([...chosen]);

    const wanted = field("group-query").value.trim().toLowerCase();
    const others = [...sizes.keys()].filter(
      (group) => !chosen.has(group) && group.toLowerCase().includes(wanted),
    );
    const choices = [...chosen, ...others.slice(0, LISTED)].map((group) => {
      const box = Object.assign(h("input", ""), { type: "checkbox", checked: chosen.has(group) });
      box.addEventListener("change", () => {
        if (box.checked) chosen.add(group);
        else chosen.delete(group);
        this.#choose([...chosen]);
      });
      const size = h("span", "small", `(${sizes.get(group)?.toLocaleString("en")})`);
      return h("label", "", box, h("span", "", group), size);
    });
    byId("group-choices").replaceChildren(...choices);
    byId("groups-more").textContent = noteOn(others.length, wanted);
  }
}

function noteOn(found: number, wanted: string): string {
  if (found > LISTED) return `And ${count(found - LISTED, "more group")}. Type to find one.`;
  return found === 0 && wanted ? `No other group has “${wanted}” in its name.` : "";
}

function summarize(groups: string[]): void {
  const lead = groups.length > 1 ? `${groups.length} groups: ` : "";
  byId("groups").textContent = lead + groups.join(", ") || "All groups";
  byId("groups").classList.toggle("limited", groups.length > 0);
  enable("all-groups", groups.length > 0);
}
