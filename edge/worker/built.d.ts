// What `make worker` puts in dist/.
declare module "*.bin" {
  const bytes: ArrayBuffer;
  export default bytes;
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "*/wasm_exec.js" {}

/** The class of Go's own wasm_exec.js. */
declare class Go {
  importObject: { gojs: Record<string, (sp: number) => void> };
  mem: DataView;
  exit(code: number): void;
  _makeFuncWrapper(callback: number): unknown;
  _resume(): void;
}
