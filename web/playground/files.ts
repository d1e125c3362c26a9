import type { Source } from "toolsift";
import { messageOf } from "../src/errors.ts";

const MAX_BYTES = 1 << 30;

async function sourceOf(file: File, label: string): Promise<Source> {
  try {
    if (file.size > MAX_BYTES) throw new Error("the file is over the limit of 1 GiB");
    if (/\.(xls|ods|numbers)$/i.test(label)) throw new Error("save it as .xlsx or CSV first");
    if (/\.(mdx?|markdown)$/i.test(label))
      throw new Error("run `toolsift build` on the folder of pages, and drop in the .sift file");
    return { label, data: new Uint8Array(await file.arrayBuffer()) };
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`);
  }
}

/** Files with the same name get numbered labels. */
export const sourcesOf = (files: File[]): Promise<Source[]> =>
  Promise.all(
    files.map((file, place) => {
      const earlier = files.slice(0, place).filter(({ name }) => name === file.name).length;
      return sourceOf(
        file,
        earlier ? file.name.replace(/(\.[^.]*)?$/, ` ${earlier + 1}$1`) : file.name,
      );
    }),
  );
