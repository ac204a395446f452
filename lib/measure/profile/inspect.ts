// A rung's registers, spills and machine code, from the built library. It needs no GPU.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { cached, versionOf } from "../../base/cache.ts";
import { digest } from "../../base/digest.ts";
import { ToolError } from "../../base/errors.ts";
import { oneOf } from "../../base/names.ts";
import { scratchDir } from "../../base/scratch.ts";
import { findTool, runTool } from "../../base/tools.ts";
import { libraryPath } from "../../native/library.ts";
import {
  byWork,
  countOf,
  innerLoop,
  type Loop,
  type Mix,
  mixOf,
  parseInstructions,
} from "./sass.ts";

export interface CompiledFunction {
  name: string;
  /** Tells apart the instances of a template, which share a name. */
  symbol: string;
  registers: number;
  stackBytes: number;
  /** Static shared memory, with any that the driver reserves. */
  sharedBytes: number;
  /** Instructions that write and read local memory, where spilled registers go. */
  spillStores: number;
  spillLoads: number;
  mix: Mix;
  innerLoop: Loop;
}

export interface CompiledRung {
  /** Such as "sm_90a". */
  arch: string;
  functions: CompiledFunction[];
  /** The function whose inner loop does the most arithmetic. */
  main: CompiledFunction;
}

export interface InspectOptions {
  /** By default, libsgemm.so, which is built if need be. */
  library?: string;
  /** Such as "sm_86"; by default, the newest in the library. */
  arch?: string;
}

async function cuobjdump(args: string[], cwd?: string): Promise<string> {
  const tool = findTool("cuobjdump");
  const { ok, stdout, log } = await runTool(
    [tool ? resolve(tool) : "cuobjdump", ...args],
    "it comes with the CUDA toolkit, and with scripts/run",
    { cwd },
  );
  if (ok) return stdout;
  throw new ToolError(`cuobjdump failed: ${log.slice(stdout.length).trim().split("\n")[0]}`);
}

/** The last part of a mangled name. Each part is its length and then its letters. */
function functionName(symbol: string): string {
  let rest = symbol.replace(/^_ZN?L?/, ""), name = symbol;
  for (let match; (match = /^L?(\d+)/.exec(rest));) {
    const end = match[0].length + Number(match[1]);
    [name, rest] = [rest.slice(match[0].length, end), rest.slice(end)];
    if (!symbol.startsWith("_ZN")) break;
  }
  return name;
}

/** The library has a cubin for each source file and architecture, which -lineinfo names. */
async function cubinsOf(library: string) {
  const dump = await cuobjdump(["--dump-resource-usage", library]);
  return dump.split("Fatbin elf code:").slice(1).map((text, index) => ({
    index,
    rung: /^identifier = (?:.*\/)?(\w+)\.cu\s*$/m.exec(text)?.[1],
    arch: /^arch = (\w+)/m.exec(text)?.[1] ?? "",
    usage: [...text.matchAll(/Function (\S+):\s+(.*)/g)],
  })).filter(({ usage }) => usage.length);
}

/** Most of a listing is padding and the instructions' encodings. */
function compact(listing: string): string {
  return listing.replace(/ +/g, " ").replace(/\s+\/\* 0x\w+ \*\//g, "");
}

/** Dumps a whole cubin, since --function starts the disassembler again for each function. */
async function listingsOf(library: string, index: number, name: string): Promise<string[]> {
  using scratch = scratchDir();
  const listed = await cuobjdump(["--list-elf", library]);
  const [, file] = [...listed.matchAll(/^ELF file +\d+: (.*)$/gm)][index];
  await cuobjdump(["--extract-elf", file, resolve(library)], scratch.path);
  const cubin = resolve(scratch.path, file);
  const key = digest(readFileSync(cubin), versionOf(findTool("cuobjdump")));
  const dump = async () => compact(await cuobjdump(["--dump-sass", cubin]));
  const sass = await cached(`sass-${name}`, key, dump);
  return sass.split("Function : ");
}

export async function inspectRung(
  name: string,
  options: InspectOptions = {},
): Promise<CompiledRung> {
  const library = options.library ?? libraryPath();
  const cubins = await cubinsOf(library);
  const rungs = [...new Set(cubins.flatMap(({ rung }) => rung ?? []))];
  if (!rungs.includes(name) && /^(v\d+[a-z]?_|auto$|cublas)/.test(name)) {
    throw new ToolError(`${library} holds no machine code of its own for ${name}`);
  }
  const own = cubins.filter(({ rung }) => rung === oneOf("rung", name, rungs));
  const archs = own.map(({ arch }) => arch).sort((a, b) =>
    b.localeCompare(a, "en", { numeric: true })
  );
  const arch = oneOf("architecture", options.arch ?? archs[0], archs);

  const { index, usage } = own.find((cubin) => cubin.arch === arch)!;
  const listings = await listingsOf(library, index, `${name}-${arch}`);
  const functions = usage.map(([, symbol, resources]): CompiledFunction => {
    const amount = (kind: string) => Number(new RegExp(`\\b${kind}:(\\d+)`).exec(resources)?.[1]);
    const code = parseInstructions(listings.find((text) => text.startsWith(`${symbol}\n`)) ?? "");
    if (!code.length) throw new ToolError(`cuobjdump printed no code for ${symbol}`);
    const mix = mixOf(code);
    return {
      name: functionName(symbol),
      symbol,
      registers: amount("REG"),
      stackBytes: amount("STACK"),
      sharedBytes: amount("SHARED"),
      spillStores: countOf(mix, /^STL\b/),
      spillLoads: countOf(mix, /^LDL\b/),
      mix,
      innerLoop: innerLoop(code),
    };
  });
  const [main] = functions.toSorted((a, b) => byWork(a.innerLoop, b.innerLoop));
  return { arch, functions, main };
}
