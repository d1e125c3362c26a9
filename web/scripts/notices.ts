import { readFileSync } from "node:fs";

// Git would change a CRLF in the committed bundle, which would then differ from a fresh build.
const licenceOf = (name: string): string =>
  readFileSync(`node_modules/${name}/LICENSE`, "utf8").replaceAll("\r\n", "\n");

/** Returns a comment with the licences of packages that go into a bundle, as those licences ask. */
export const noticeOf = (...packages: string[]): string =>
  packages.map((name) => `/*! ${name}:\n${licenceOf(name)}*/`).join("\n");

export const WORKBOOK_NOTICE = noticeOf("read-excel-file", "fflate", "saxen", "worker-f");
