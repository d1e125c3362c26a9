import { button, h } from "../dom.ts";
import { showProblem } from "../status.ts";

export interface Paging {
  /** The plural of what is listed, such as "rows". */
  noun: string;
  total: number;
  size: number;
  draw: (from: number, to: number) => Node | Promise<Node>;
}

const grouped = (n: number): string => n.toLocaleString("en");

/** Shows one page of a long list, and controls that lead to the others. */
export function paged({ noun, total, size, draw }: Paging): HTMLElement {
  const last = Math.ceil(total / size);
  const [content, place] = [h("div", ""), h("span", "small")];
  const [previous, next] = [
    button("", "Previous", () => show(page - 1)),
    button("", "Next", () => show(page + 1)),
  ];
  const number = Object.assign(h("input", ""), { type: "number", min: "1", max: `${last}` });
  let page = 1;

  async function show(wanted: number): Promise<void> {
    page = Math.max(1, Math.min(Math.trunc(wanted) || page, last));
    const [shown, from, to] = [page, (page - 1) * size, Math.min(page * size, total)];
    number.value = `${page}`;
    previous.ariaDisabled = String(page === 1);
    next.ariaDisabled = String(page === last);
    try {
      const drawn = await draw(from, to);
      if (shown !== page) return;
      const scrolled = content.firstElementChild?.scrollLeft ?? 0;
      content.replaceChildren(drawn);
      content.firstElementChild?.scrollTo({ left: scrolled });
      place.textContent = `${grouped(from + 1)} to ${grouped(to)} of ${grouped(total)}`;
    } catch (error) {
      showProblem(error);
    }
  }

  number.addEventListener("change", () => show(number.valueAsNumber));
  place.role = "status";
  const controls = h("div", "pager", previous, next, h("label", "small", "Page", number), place);
  Object.assign(controls, { role: "group", ariaLabel: `Pages of ${noun}` });
  void show(1);
  // The controls come first, so that they don't move from under the pointer as pages differ in height.
  return h("div", "paged", last > 1 && controls, content);
}
