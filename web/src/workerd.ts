// A Worker can't compile bytes. Wrangler's default rules import these files as a module and as data.
import { toolsiftOn } from "./engine.ts";
import fastModel from "./fast.siftmodel.bin";
import parser from "./parser.bin";
import { missingPrecise } from "./precise.ts";
import module from "./toolsift.wasm";

export * from "./api.ts";

export const { start, build, open } = toolsiftOn({
  module: async () => module,
  fastModel: async () => fastModel,
  parser: async () => parser,
  preciseModel: async () => {
    const then = '`import precise from "./precise.siftmodel.bin"` to give as model';
    throw missingPrecise("precise.siftmodel.bin", then);
  },
  maxReaderBytes: 24e6,
  endsWorkWithRequest: true,
  locate: (place) => new URL(place),
});
