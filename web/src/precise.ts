// The precise model is too large for the package, so each platform looks for its file in one known place.
import { fail, type ToolsiftError } from "./errors.ts";

/** The error for a precise model that isn't there. `then` says what to do with the file. */
export const missingPrecise = (file: string, then: string, cause?: unknown): ToolsiftError =>
  fail(
    "load",
    `the precise model isn't part of the package; run \`toolsift model precise -o ${file}\`, and ${then}`,
    cause,
  );
