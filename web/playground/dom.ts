type Child = Node | string | false | undefined;

/** Makes an element. Strings become text, so nothing in a catalog is ever read as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child): child is Node | string => !!child));
  return element;
}

export const byId = <Type extends HTMLElement = HTMLElement>(id: string): Type =>
  document.getElementById(id) as Type;

export const field = (id: string): HTMLInputElement => byId<HTMLInputElement>(id);

export function button(className: string, label: string, act: () => void): HTMLButtonElement {
  const element = h("button", className, label);
  element.type = "button";
  element.addEventListener("click", act);
  return element;
}

// A disabled button would drop the keyboard's focus, so these are only marked as such.
export function enable(id: string, enabled: boolean): void {
  byId(id).setAttribute("aria-disabled", String(!enabled));
}

export function onClick(id: string, act: () => unknown): void {
  byId(id).addEventListener(
    "click",
    () => byId(id).getAttribute("aria-disabled") !== "true" && act(),
  );
}

export function onSubmit(id: string, act: () => unknown): void {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

/** A bar that is filled to a share from 0 to 1. */
export function bar(share: number): HTMLElement {
  const filled = h("span", "");
  filled.style.width = `${100 * Math.max(0, Math.min(share, 1))}%`;
  return h("div", "score", filled);
}

/** JSON that is only written out when it is opened. */
export function folded(label: string, value: unknown): HTMLElement {
  const details = h("details", "raw", h("summary", "", label));
  const fill = (): void => details.append(h("pre", "", JSON.stringify(value, null, 2)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

export function showNotice(id: string, text = ""): void {
  // A screen reader would read the same words again each time that they are set.
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

export function showIdeas(id: string, ideas: string[], pick: (idea: string) => void): void {
  byId(id).replaceChildren(...ideas.map((idea) => button("", idea, () => pick(idea))));
}

export const count = (n: number, noun: string): string =>
  `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Hands the user a file. */
export function download(name: string, content: BlobPart): void {
  const link = Object.assign(h("a", ""), {
    href: URL.createObjectURL(new Blob([content])),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Names up to three things, and counts the rest. */
export const listed = (names: string[]): string =>
  names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
