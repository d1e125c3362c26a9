// A Worker can't compile bytes. Wrangler's default rules import these two as a module and as data.
import { toolsiftOn } from "./engine.ts";
import fastModel from "./fast.siftmodel.bin";
import module from "./toolsift.wasm";

export * from "./api.ts";

export const { start, build, open } = toolsiftOn({
  module: async () => module,
  fastModel: async () => fastModel,
  locate: (place) => new URL(place),
});
