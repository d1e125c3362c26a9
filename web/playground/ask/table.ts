import { button, download, h } from "../dom.ts";
import type { Cell } from "./cells.ts";
import { csvOf } from "./csv.ts";

export interface Column {
  name: string;
  className?: string;
}

/** A table that scrolls sideways, by keyboard too. Each row's first cell is its header. */
export function tableOf(label: string, columns: Column[], rows: (Node | string)[][]): HTMLElement {
  const header = (scope: string, className: string, content: Node | string): HTMLElement =>
    Object.assign(h("th", className, content), { scope });
  const rowOf = (cells: (Node | string)[]): HTMLElement => {
    const drawn = cells.map((cell, at) =>
      at ? h("td", columns[at]?.className ?? "", cell) : header("row", "", cell),
    );
    return h("tr", "", ...drawn);
  };
  const names = columns.map(({ name, className = "" }) => header("col", className, name));
  const table = h(
    "table",
    "",
    h("thead", "", h("tr", "", ...names)),
    h("tbody", "", ...rows.map(rowOf)),
  );
  return Object.assign(h("div", "grid", table), { role: "region", ariaLabel: label, tabIndex: 0 });
}

/** A button that saves rows as NAME.csv. `rowsOf` gives undefined if it fails or is cancelled. */
export function csvButton(
  name: string,
  rowsOf: () => Cell[][] | Promise<Cell[][] | undefined>,
): HTMLElement {
  return button("", `Download ${name} as CSV`, async () => {
    const rows = await rowsOf();
    if (rows) download(`${name}.csv`, csvOf(rows));
  });
}
