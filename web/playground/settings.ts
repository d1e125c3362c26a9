// Small settings and drafts, which outlast a reload but aren't undone. An API key never goes here.

/** Tells this site's storage from that of another copy on the same origin. */
export const SITE_NAME = `toolsift ${location.pathname.replace(/index\.html$/, "")}`;
const PREFIX = `${SITE_NAME} `;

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

export function clearSettings(): void {
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  } catch {
    // Storage is blocked, so it holds nothing.
  }
}
