// Small settings and drafts, which outlast a reload but aren't undone. An API key never goes here.
const PREFIX = `toolsift ${location.pathname.replace(/index\.html$/, "")} `;

export function setting<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "");
  } catch {
    return undefined;
  }
}

export function keepSetting(key: string, value: unknown): void {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // The workspace reports storage that is blocked or full.
  }
}

/** Gives a control the value that it had last time, and keeps what the user puts in it. */
export function keepField(control: HTMLInputElement | HTMLSelectElement): void {
  control.value = setting<string>(control.id) ?? control.value;
  control.addEventListener("input", () => keepSetting(control.id, control.value));
}
