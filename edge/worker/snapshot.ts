// Resumes the Go program from the snapshot that `make worker` took of it, in place of Go.run.

/** What build/shrink/references.go noted. */
interface References {
  values: (string | number)[];
  assignments: [object: number, name: string, value: number][];
}

function globalAt(path: string): unknown {
  const value = path.split(".").reduce((owner, name) => Reflect.get(owner, name), globalThis);
  if (value === undefined) throw new Error(`the snapshot refers to ${path}, which is missing`);
  return value;
}

/** Gives an instance the JavaScript values that its memory refers to. */
export function restore(go: Go, program: WebAssembly.Module, instance: WebAssembly.Instance): void {
  const [section] = WebAssembly.Module.customSections(program, "references");
  const noted: References = JSON.parse(new TextDecoder().decode(section));
  const own = noted.values.map((how) =>
    typeof how === "number" ? go._makeFuncWrapper(how) : globalAt(how),
  );
  // The table starts as wasm_exec.js starts it.
  const values = [Number.NaN, 0, null, true, false, globalThis, go, ...own];
  Object.assign(go, {
    mem: new DataView((instance.exports.mem as WebAssembly.Memory).buffer),
    _inst: instance,
    _values: values,
    _goRefCounts: values.map(() => Number.POSITIVE_INFINITY),
    _ids: new Map(values.map((value, place) => [value, place])),
    _idPool: [],
  });
  for (const [object, name, value] of noted.assignments) {
    Reflect.set(values[object] as object, name, values[value]);
  }
}
