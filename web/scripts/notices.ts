import { readdirSync, readFileSync } from "node:fs";

// Git would change a CRLF in the committed bundle, which would then differ from a fresh build.
function licenceOf(name: string): string {
  const file = readdirSync(`node_modules/${name}`).find((file) => /^LICEN[CS]E$/.test(file));
  return readFileSync(`node_modules/${name}/${file}`, "utf8").replaceAll("\r\n", "\n");
}

/** Returns a comment with the licences of packages that go into a bundle, as those licences ask. */
export const noticeOf = (...packages: string[]): string =>
  packages.map((name) => `/*! ${name}:\n${licenceOf(name)}*/`).join("\n");

export const WORKBOOK_NOTICE = noticeOf("read-excel-file", "fflate", "saxen", "worker-f");
