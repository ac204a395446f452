/** Opens a shared library under Deno or Node. */
import { openWithDeno } from "./deno.ts";
import { openWithKoffi } from "./koffi.ts";
import type { Functions, Opener, Signature } from "./symbols.ts";

export const open: Opener = "Deno" in globalThis ? openWithDeno : openWithKoffi;

/** Functions of a library other than ours. Neither arguments nor results are checked. */
export function functionsOf<const Table extends Record<string, Signature>>(
  path: string,
  symbols: Table,
): Functions<Table> {
  const lookUp = open(path, symbols);
  const functions = Object.keys(symbols).map((name) => [name, lookUp(name)]);
  return Object.fromEntries(functions);
}
