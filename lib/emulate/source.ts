// What the workbench needs to know about a kernel's source before compiling it.
import { InvalidArgumentError } from "../base/errors.ts";
import { oneOf, printable } from "../base/names.ts";
import { includeDirs } from "../native/headers.ts";
import {
  factsIn,
  type Gate,
  rungFacts,
  rungNames,
  rungSource,
  withoutComments,
} from "../native/rungs.ts";
import { type Call, checkCall } from "./call.ts";
import { normalizeSource } from "./saved_text.ts";

/** What a user would add to nvcc's command line, and which kernel is meant. */
export interface BuildOptions {
  /** Absolute paths, as for -I. */
  includeDirectories?: string[];
  /** NAME or NAME=VALUE, as for -D. */
  defines?: string[];
  /** Absolute paths of further sources. */
  sources?: string[];
  /** The one kernel or launcher to judge, of several. */
  kernel?: string;
  /** The headers that a notebook writes, by the name that `#include` gives. */
  embeddedHeaders?: Record<string, string>;
}

export interface SourceOptions extends BuildOptions {
  /** The name that messages use. */
  fileName?: string;
  /** The rung to compare with. By default, the one on the source's `// imitates:` line. */
  imitates?: string;
  /** Where the source's own `#include`s are looked for. */
  includeDir?: string;
  /** How to call it, in place of its `// call:` line. */
  call?: string;
}

/** A bare kernel has an `entry`, and a whole rung is neither that nor ordinary. */
export interface Source extends BuildOptions {
  /** Of safe characters alone: it goes into a #line directive and comes back in compiler logs. */
  fileName: string;
  /** As the user spells it, where that differs. */
  givenName?: string;
  text: string;
  includeDir?: string;
  /** The `__global__` function to launch. */
  entry?: string;
  /** It was not written for us. Unless it gives its `call`, binding finds one. */
  isOrdinary?: boolean;
  call?: Call;
  imitates?: string;
  gate: Gate;
  /** The lines that still say TODO. */
  todos: number[];
}

const LAUNCH_CONSTANTS = ["BM", "BN", "kThreads"];
const CALL_LINE = /^[ \t]*(?:\/\/+|\/\*)[ \t]*call[ \t]*:(.*?)(?:\*\/)?[ \t]*$/im;

/** The one `__global__` function of a file that has no other, if it takes (Gemm g). */
function gemmKernel(code: string): string | undefined {
  const plain = code.replace(/__launch_bounds__\s*\((?:[^()]|\([^()]*\))*\)/g, "");
  const kernels = [...plain.matchAll(/__global__[\w\s]*?(\w+)\s*\(([^)]*)\)/g)];
  const names = new Set(kernels.map(([, name]) => name));
  return names.size === 1 && /^[^,]*\bGemm\b[^,]*$/.test(kernels[0][2]) ? kernels[0][1] : undefined;
}

function givenCall(typed: string, where: string, line?: number): Call {
  const statement = withoutComments(typed).trim().replace(/^`(.*)`$/, "$1").replace(/[\s;]+$/, "");
  if (/\w/.test(statement)) return { statement, line };
  throw new InvalidArgumentError(`${where} is empty; write one such as solve(A, B, C, M, N, K)`);
}

/** A formatter wraps a long comment, so the next lines are joined on while the call is unfinished. */
function unwrapped(first: string, following: string): string {
  const count = (text: string, mark: string) => text.split(mark).length;
  return following.split("\n").reduce(({ call, open }, line) => {
    const more = /^\s*(?:\/\/+|\*(?!\/))(.*?)(?:\*\/)?\s*$/.exec(line)?.[1];
    const unfinished = count(call, "(") > count(call, ")") || !/[);`][\s;]*(?:\/\/.*)?$/.test(call);
    return open && unfinished && more
      ? { call: `${call} ${more.trim()}`, open }
      : { call, open: false };
  }, { call: first, open: true }).call;
}

export function createNoKernelError(fileName: string): InvalidArgumentError {
  return new InvalidArgumentError(
    `${fileName} has no __global__ function, so there is no kernel to launch. ` +
      "A kernel starts like this: __global__ void multiply(Gemm g) {",
  );
}

/** Our own two forms come before a `// call:` line, which in them may be any comment. */
function formOf(
  text: string,
  fileName: string,
  { call, sources, kernel }: SourceOptions,
): Pick<Source, "entry" | "call" | "isOrdinary"> {
  if (call !== undefined) return { isOrdinary: true, call: givenCall(call, "the call") };
  if (factsIn(text)) return {};
  const code = withoutComments(text);
  const entry = gemmKernel(code);
  const missing = LAUNCH_CONSTANTS.filter((name) => !new RegExp(`\\b${name}\\b`).test(code));
  if (entry && !missing.length) return { entry };
  const written = CALL_LINE.exec(text);
  if (written && kernel === undefined) {
    const line = text.slice(0, written.index).split("\n").length;
    const statement = unwrapped(written[1], text.slice(written.index + written[0].length + 1));
    const where = `the call on line ${line} of ${fileName}`;
    return { isOrdinary: true, call: givenCall(statement, where, line) };
  }
  if (!sources?.length && !/__global__|<<<|#\s*include\s*"(?!common\/)/.test(code)) {
    throw createNoKernelError(fileName);
  }
  if (!entry || code.includes("<<<")) return { isOrdinary: true };
  throw new InvalidArgumentError(
    `${fileName} must define ${missing.join(", ")} as constexpr int: ` +
      "each BM×BN tile of C gets one block of kThreads threads",
  );
}

export const toSafeName = (name: string): string => name.replace(/[^\w.+-]/g, "_").slice(-80);

export const todosIn = (text: string): number[] =>
  text.split("\n").flatMap((line, i) => /\/\/\s*TODO\b/.test(line) ? [i + 1] : []);

export function readSource(raw: string, options: SourceOptions = {}): Source {
  const text = normalizeSource(raw);
  const given = printable(options.fileName ?? "kernel.cu");
  const fileName = toSafeName(given);
  const { includeDir, includeDirectories, defines, sources, kernel, embeddedHeaders } = options;
  const facts = factsIn(text);
  const form = formOf(text, given, options);
  if (form.call) checkCall(form.call, given);
  const wanted = options.imitates ?? /^\s*\/\/\s*imitates:\s*(\w+)/im.exec(text)?.[1] ??
    rungNames().find((name) => name === facts?.name);
  const imitates = wanted === undefined ? undefined : oneOf("rung", wanted, rungNames());
  const { gate = "fp32" } = facts ?? (imitates ? rungFacts(imitates) : {});
  return {
    fileName,
    ...given !== fileName && { givenName: given },
    text,
    ...{ includeDir, includeDirectories, defines, sources, kernel, embeddedHeaders },
    ...form,
    imitates,
    // A kernel that imitates a scaling rung need not scale.
    gate: gate === "fp16-scaled" ? "fp16" : gate,
    todos: todosIn(text),
  };
}

/** A source that need not multiply matrices, run by a `statement` of our own. */
export function calledSource(raw: string, fileName: string, statement: string): Source {
  const text = normalizeSource(raw);
  return { fileName, text, call: { statement }, gate: "fp32", todos: todosIn(text) };
}

export function sourceOfRung(name: string): Source {
  return readSource(rungSource(name), { fileName: `${name}.cu` });
}

/** The source between other code, with the compiler's line numbers still the user's. */
export function wrapped(source: Source, before: string, after: string): string {
  const text = `#line 1 "${source.fileName}"\n${source.text}`;
  return `${formatDefines(source)}${before}\n${text}\n#line 1 "workbench"\n${after}\n`;
}

/** A compiler's flags for the source's headers. `scratch` must last as long as it runs. */
export function includeFlags(source: Source, scratch: string): string[] {
  return includeDirs(source.includeDir, scratch, source.includeDirectories).map((dir) =>
    `-I${dir}`
  );
}

/** As source lines, since nvcc splits a -D at its commas and hands it to a shell. */
export function formatDefines({ defines = [] }: Source): string {
  return defines.map((each) =>
    `#define ${each.includes("=") ? each.replace("=", " ") : `${each} 1`}\n`
  )
    .join("");
}
