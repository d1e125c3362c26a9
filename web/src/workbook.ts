import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { fail, messageOf } from "./errors.ts";
import type { File } from "./files.ts";

// A workbook is unpacked in memory, and a small one can unpack to any size.
const MAX_BYTES = 256 << 20;
// Excel shows this many digits. Further ones are the noise of binary fractions.
const EXCEL_DIGITS = 15;
const FIRST_DAY = Date.UTC(1899, 11, 31);

/** Returns the size of a workbook once it is unpacked, and 0 for any other archive. */
function unpackedSize(file: File): number {
  let [size, isWorkbook] = [0, false];
  try {
    unzipSync(file, {
      filter({ name, originalSize }) {
        size += originalSize;
        isWorkbook ||= name === "xl/workbook.xml";
        return false;
      },
    });
  } catch {
    return 0; // the engine says what the file is
  }
  return isWorkbook ? size : 0;
}

const parseNumber = (raw: string): string =>
  /[.e]/i.test(raw) ? String(Number(Number(raw).toPrecision(EXCEL_DIGITS))) : raw;

/** The reader starts a thread for each large compressed part, which not every platform allows, so the parts are passed to it uncompressed. */
async function read(file: File) {
  const stored = zipSync(unzipSync(file), { level: 0 });
  return readWorkbook(stored.buffer as ArrayBuffer, { parseNumber });
}

function textOf(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  const moment = new Date(Math.round(cell.getTime() / 1000) * 1000);
  const [day, time] = moment.toISOString().split(/[T.]/);
  return moment.getTime() < FIRST_DAY ? `${time}` : `${day} ${time}`.replace(" 00:00:00", "");
}

/** Every cell is quoted, so that none can pass for a separator or a comment. */
const lineOf = (row: unknown[]): string =>
  `${row.map((cell) => `"${textOf(cell).replaceAll('"', '""')}"`).join(",")}\n`;

/** @internal Returns CSV for each sheet that has a header and a row, or nothing for an archive that is no workbook. */
export async function sheetsOf(
  label: string,
  file: File,
): Promise<{ label: string; file: File }[] | undefined> {
  const size = unpackedSize(file);
  if (size === 0) return undefined;
  if (size > MAX_BYTES) {
    const problem = "the workbook unpacks to over the limit of 256 MiB; save its sheets as CSV";
    throw fail("limit", `${label}: ${problem}`);
  }
  const all = await read(file).catch((error: unknown) => {
    throw fail("invalid", `${label}: the workbook can't be read: ${messageOf(error)}`, error);
  });
  const isFilled = (row: unknown[]): boolean => row.some((cell) => cell !== null);
  const sheets = all.filter(({ data }) => data.filter(isFilled).length > 1);
  if (sheets.length === 0)
    throw fail("invalid", `${label}: the workbook has no sheet with a header and a row`);
  return sheets.map(({ sheet, data }) => ({
    label: sheets.length > 1 ? `${label}/${sheet}` : label,
    file: new TextEncoder().encode(data.map(lineOf).join("")),
  }));
}
