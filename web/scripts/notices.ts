import { readFileSync } from "node:fs";

/** Returns a comment with the licences of packages that go into a bundle, as those licences ask. */
export const noticeOf = (...packages: string[]): string =>
  packages
    .map((name) => `/*! ${name}:\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`)
    .join("\n");

export const WORKBOOK_NOTICE = noticeOf("read-excel-file", "fflate", "saxen", "worker-f");
