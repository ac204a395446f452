import { createRequire } from "node:module";
import { LibraryError } from "../base/errors.ts";
import type { Opener, RawFunction } from "./symbols.ts";

const TYPES = {
  i32: "int32_t",
  u32: "uint32_t",
  i64: "int64_t",
  f32: "float",
  f64: "double",
  address: "uint64_t",
  string: "const char *",
  buffer: "void *",
  status: "int32_t",
  void: "void",
} as const;

interface Koffi {
  config(settings: { sync_stack_size: number }): unknown;
  load(path: string): { func(name: string, result: string, parameters: string[]): RawFunction };
}

// koffi runs calls on a stack of its own, 1 MiB by default. The CUDA driver expects a thread's.
const STACK_BYTES = 8 * 1024 * 1024;

/** koffi is required, not imported, so that Deno never fetches it or warns of its install script. */
function requireKoffi(): Koffi {
  let koffi: Koffi;
  try {
    koffi = createRequire(import.meta.url)("koffi");
  } catch (cause) {
    throw new LibraryError("Node needs koffi to load libsgemm.so: npm install koffi", { cause });
  }
  try {
    koffi.config({ sync_stack_size: STACK_BYTES });
  } catch {
    // The settings are fixed once any library has been loaded.
  }
  return koffi;
}

export const openWithKoffi: Opener = (path, symbols) => {
  const library = requireKoffi().load(path);
  return (name) => {
    const { parameters, result } = symbols[name];
    try {
      const call = library.func(name, TYPES[result], parameters.map((type) => TYPES[type]));
      // koffi gives a number where one can hold the value.
      return result === "address" ? (...values) => BigInt(call(...values) as number) : call;
    } catch {
      return undefined;
    }
  };
};
