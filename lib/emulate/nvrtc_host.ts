// A program that makes one NVRTC compilation, so that the compiler cannot take a notebook down.
// Its argument is a file with a Request in JSON, and it prints a Result.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { functionsOf } from "../native/open.ts";

export interface Request {
  library: string;
  source: string;
  options: string[];
  /** Files that `#include` finds before any on disk. */
  headers: Record<string, string>;
  /** Expressions such as "&kernel", whose mangled names are wanted. */
  names: string[];
  /** Where to write each. */
  outputs: { PTX: string; CUBIN: string };
}

export interface Result {
  ok: boolean;
  log: string;
  names: string[];
}

const request: Request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const nvrtc = functionsOf(request.library, {
  nvrtcVersion: { parameters: ["buffer", "buffer"], result: "i32" },
  nvrtcCreateProgram: {
    parameters: ["buffer", "string", "string", "i32", "buffer", "buffer"],
    result: "i32",
  },
  nvrtcAddNameExpression: { parameters: ["address", "string"], result: "i32" },
  nvrtcCompileProgram: { parameters: ["address", "i32", "buffer"], result: "i32" },
  nvrtcGetProgramLogSize: { parameters: ["address", "buffer"], result: "i32" },
  nvrtcGetProgramLog: { parameters: ["address", "buffer"], result: "i32" },
  nvrtcGetLoweredName: { parameters: ["address", "string", "buffer"], result: "i32" },
  nvrtcGetPTXSize: { parameters: ["address", "buffer"], result: "i32" },
  nvrtcGetPTX: { parameters: ["address", "buffer"], result: "i32" },
  nvrtcGetCUBINSize: { parameters: ["address", "buffer"], result: "i32" },
  nvrtcGetCUBIN: { parameters: ["address", "buffer"], result: "i32" },
});

// The copies that these make last as long as the process, which is one compilation.
const { strdup, strndup } = functionsOf("libc.so.6", {
  strdup: { parameters: ["string"], result: "address" },
  strndup: { parameters: ["address", "i64"], result: "string" },
});

const cStrings = (texts: string[]) => BigUint64Array.from(texts, (text) => strdup(text));
const stringAt = (address: bigint) => strndup(address, Number.MAX_SAFE_INTEGER);

/** Calls a function that returns its result through a pointer. */
function out(call: (slot: BigUint64Array<ArrayBuffer>) => number): bigint {
  const slot = new BigUint64Array(1);
  const status = call(slot);
  if (status !== 0) throw new Error(`NVRTC returned status ${status}`);
  return slot[0];
}

const headers = Object.entries(request.headers);
const program = out((slot) =>
  nvrtc.nvrtcCreateProgram(
    slot,
    request.source,
    "workbench",
    headers.length,
    cStrings(headers.map(([, text]) => text)),
    cStrings(headers.map(([name]) => name)),
  )
);
for (const name of request.names) nvrtc.nvrtcAddNameExpression(program, name);

// From 12.9 on, NVRTC starts the driver to look in its cache, and a hit has no register counts.
const [major, minor] = [new Int32Array(1), new Int32Array(1)];
nvrtc.nvrtcVersion(major, minor);
const options = [...request.options, ...major[0] * 100 + minor[0] >= 1209 ? ["--no-cache"] : []];
const ok = nvrtc.nvrtcCompileProgram(program, options.length, cStrings(options)) === 0;

const log = new Uint8Array(Number(out((slot) => nvrtc.nvrtcGetProgramLogSize(program, slot))));
nvrtc.nvrtcGetProgramLog(program, log);
// The log is several C strings, one after another.
const result: Result = { ok, log: new TextDecoder().decode(log).replaceAll("\0", ""), names: [] };
if (ok) {
  result.names = request.names.map((name) => {
    const address = out((slot) => nvrtc.nvrtcGetLoweredName(program, name, slot));
    return stringAt(address);
  });
  for (const kind of ["PTX", "CUBIN"] as const) {
    const bytes = new Uint8Array(
      Number(out((slot) => nvrtc[`nvrtcGet${kind}Size`](program, slot))),
    );
    nvrtc[`nvrtcGet${kind}`](program, bytes);
    writeFileSync(request.outputs[kind], bytes);
  }
}
console.log(JSON.stringify(result));
