// The ways in which files reach the page: its two pickers, and a drop anywhere.
import { field, onClick } from "./dom.ts";
import { type Given, isSkipped } from "./files.ts";

const givenOf = (file: File): Given => ({ file, path: file.webkitRelativePath || file.name });

async function filesUnder(entry: FileSystemEntry): Promise<Given[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Given[] = [];
  // A folder is listed in batches, of which the last is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return found;
    const within = batch.filter(({ name }) => !isSkipped(name)).map(filesUnder);
    found.push(...(await Promise.all(within)).flat());
  }
}

async function dropped({ items }: DataTransfer): Promise<Given[]> {
  const reading = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesUnder(entry);
    return file ? [givenOf(file)] : [];
  });
  return (await Promise.all(reading)).flat();
}

export function onFiles(take: (given: Given[] | Promise<Given[]>) => unknown): void {
  for (const [opener, id] of Object.entries({ choose: "files", "choose-folder": "folder" })) {
    onClick(opener, () => field(id).click());
    field(id).addEventListener("change", () => {
      const files = [...(field(id).files ?? [])];
      if (files.length > 0) take(files.map(givenOf));
      field(id).value = "";
    });
  }
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take(dropped(event.dataTransfer));
    });
  }
}
