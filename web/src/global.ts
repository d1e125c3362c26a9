// The entry of a classic script tag, which has no import.meta. It defines the global Toolsift.
import { toolsiftOn } from "./engine.ts";

export * from "./api.ts";

const script = (document.currentScript as HTMLScriptElement).src;

export const { start, build, open } = toolsiftOn({
  module: async () => new URL("toolsift.wasm", script),
  fastModel: async () => new URL("fast.siftmodel.bin", script),
  parser: async () => new URL("parser.bin", script),
  preciseModel: async () => new URL("precise.siftmodel.bin", script),
  worker: () => new Worker(new URL("worker.js", script)),
  locate: (place) => new URL(place, location.href),
});
