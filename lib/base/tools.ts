/** Finding and running other programs. */
import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { ToolError } from "./errors.ts";
import { stopSignal, throwIfStopWasWhy } from "./stop.ts";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a shell with this PATH would run for `name`. */
export function findProgram(name: string, path = "/usr/bin:/bin"): string | undefined {
  const inPath = path.split(delimiter).map((dir) => `${dir || "."}/${name}`);
  return (name.includes("/") ? [name] : inPath).find(isProgram);
}

/**
 * A program of the CUDA toolkit: the one that a variable such as SGEMM_NCU names, else the first on
 * PATH or in the toolkit's usual folders.
 */
export function findTool(
  name: "ncu" | "cuobjdump" | "nvdisasm" | "nvcc" | "compute-sanitizer",
): string | undefined {
  const variable = `SGEMM_${name.toUpperCase().replace("-", "_")}`;
  const { PATH = "", CUDA_HOME, CUDA_PATH, CUDACXX, [variable]: named } = process.env;
  if (named) {
    if (isProgram(named)) return named;
    throw new ToolError(`${variable} names ${named}, which is not a program`);
  }
  if (name === "nvcc" && CUDACXX && isProgram(CUDACXX)) return CUDACXX;
  const toolkits = [CUDA_HOME, CUDA_PATH, "/usr/local/cuda", "/opt/cuda"];
  return [...PATH.split(delimiter), ...toolkits.map((dir) => dir && join(dir, "bin"))]
    .flatMap((dir) => dir ? [join(dir, name)] : [])
    .find(isProgram);
}

export interface ToolResult {
  ok: boolean;
  stdout: string;
  /** Standard output, then standard error. */
  log: string;
}

/**
 * Runs a program to its end, or for `seconds` if that is not 0. `remedy` says what to do if it is
 * not installed, `env` adds to the environment, `cwd` is the folder to run it in, and `signal`
 * stops it.
 */
export async function runTool(
  [program, ...args]: readonly string[],
  remedy: string,
  { env, cwd, seconds = 300, signal = stopSignal() }: {
    env?: Record<string, string>;
    cwd?: string;
    seconds?: number;
    signal?: AbortSignal;
  } = {},
): Promise<ToolResult> {
  const options = {
    env: { ...process.env, ...env },
    cwd,
    signal,
    timeout: seconds * 1000,
    maxBuffer: 2 ** 28,
  };
  const stop = stopSignal();
  stop?.throwIfAborted();
  const result = await new Promise<ToolResult>((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") reject(new ToolError(`${program} is missing: ${remedy}`));
      else resolve({ ok: !error, stdout, log: stdout + stderr || (error?.message ?? "") });
    }).stdin?.end();
  });
  if (!result.ok) await throwIfStopWasWhy(stop);
  return result;
}
