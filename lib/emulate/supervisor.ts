// Starts the compilers and the users' programs under native/supervisor/, which holds them to limits
// and leaves none of their processes behind.
import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { digest } from "../base/digest.ts";
import { MachineError } from "../base/errors.ts";
import { buildDir, projectPath } from "../base/paths.ts";
import { onProcessEnd } from "../base/process_end.ts";
import { scratchDir } from "../base/scratch.ts";
import { compileError } from "./diagnostics.ts";
import { nvccCommand } from "./toolkit.ts";

/** For all of a command's processes together. 0 is no limit. */
export interface Limits {
  seconds: number;
  /** For their resident memory, and for any one file that they write. */
  mebibytes: number;
}

export const DEFAULT_LIMITS: Limits = { seconds: 120, mebibytes: 4096 };
export const NO_LIMITS: Limits = { seconds: 0, mebibytes: 0 };

export interface SuperviseOptions {
  limits: Limits;
  /** The supervisor's flags for a sandbox. */
  sandboxFlags?: string[];
  /** The whole environment. By default, that of this process. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** In a session of its own, which the terminal's Ctrl-C does not reach. */
  detached?: boolean;
}

export interface Termination {
  /** A "machine" failure is a command that could not start, or that the system killed. */
  kind: "success" | "failure" | "time-limit" | "memory-limit" | "machine";
  /** Such as "SIGSEGV" or "exit code 3". */
  status: string;
}

export interface Supervised {
  child: ChildProcessWithoutNullStreams;
  /** Settles once all of the command's processes are gone and their output has been read. */
  terminated: Promise<Termination>;
  kill(): void;
}

/** As native/supervisor/main.cpp has them. */
const EXIT_KINDS: Record<number, Termination["kind"]> = {
  0: "success",
  123: "memory-limit",
  124: "time-limit",
  125: "machine",
};
const KILL_TIMEOUT_MS = 2000;

let supervisorPath: string | undefined;

/** The program, which is compiled once for each version of its sources. It needs only libc. */
export function buildSupervisor(): string {
  if (supervisorPath && fs.existsSync(supervisorPath)) return supervisorPath;
  const directory = projectPath("native", "supervisor");
  const sources = fs.readdirSync(directory).sort().map((name) => join(directory, name));
  const key = digest(...sources.map((file) => fs.readFileSync(file)));
  const path = supervisorPath = join(buildDir(), "workbench", `supervisor-${key}`);
  if (fs.existsSync(path)) return path;

  using scratch = scratchDir();
  const [unit, draft] = [join(scratch.path, "unit.cpp"), `${path}.${crypto.randomUUID()}`];
  const units = sources.filter((file) => file.endsWith(".cpp"));
  fs.writeFileSync(unit, units.map((file) => `#include "${file}"\n`).join(""));
  const [nvcc, ...args] = nvccCommand(
    ...[`-Xcompiler=-Wall,-Wextra${process.env.SGEMM_WERROR ? ",-Werror" : ""}`, "--cudart=none"],
    ...["--cudadevrt=none", "--no-device-link", "-Xcompiler=-static-libstdc++,-static-libgcc"],
    ...[unit, "-o", join(scratch.path, "program")],
  );
  const { status, stderr } = spawnSync(nvcc, args, { encoding: "utf8" });
  if (status !== 0) {
    throw new MachineError(`the compiler does not work: ${compileError(stderr ?? "", "").message}`);
  }
  fs.cpSync(join(scratch.path, "program"), draft);
  fs.renameSync(draft, path);
  return path;
}

function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    return false;
  }
}

const runningPids = new Set<number>();
let cancelCleanup = () => {};

/** It blocks, because the commands' temporary directories are removed next. */
function killAllAndWait(): void {
  for (const pid of [...runningPids].filter(isRunning)) process.kill(pid, "SIGTERM");
  const deadline = Date.now() + KILL_TIMEOUT_MS;
  while ([...runningPids].some(isRunning) && Date.now() < deadline) continue;
}

export function spawnSupervised(
  command: readonly string[],
  { limits, sandboxFlags = [], env, cwd, detached }: SuperviseOptions,
): Supervised {
  const { seconds, mebibytes } = limits;
  const flags = [`--parent=${process.pid}`, `--seconds=${seconds}`, `--mebibytes=${mebibytes}`];
  const args = [...flags, ...sandboxFlags, "--", ...command];
  const child = spawn(buildSupervisor(), args, { env, cwd, detached });
  child.stdin.on("error", () => {}); // the termination is reported instead
  const { pid } = child;
  if (pid !== undefined) {
    if (runningPids.size === 0) cancelCleanup = onProcessEnd(killAllAndWait);
    runningPids.add(pid);
    child.on("exit", () => {
      runningPids.delete(pid);
      if (runningPids.size === 0) cancelCleanup();
    });
  }
  const terminated = new Promise<Termination>((resolve) => {
    child.on("error", ({ message }) => resolve({ kind: "machine", status: message }));
    child.on("close", (code, signal) => {
      // No limit of ours sends SIGKILL to the supervisor, but the kernel's out-of-memory killer does.
      const kind = signal === "SIGKILL" ? "machine" : EXIT_KINDS[code ?? -1] ?? "failure";
      resolve({ kind, status: signal ?? `exit code ${code}` });
    });
  });
  const kill = () => void (pid !== undefined && runningPids.has(pid) && child.kill("SIGTERM"));
  return { child, terminated, kill };
}

/** Such as "was stopped at the memory limit of 4096 MiB". Undefined if no limit stopped it. */
export function describeLimit({ kind }: Termination, limits: Limits): string | undefined {
  if (kind === "time-limit") return `was stopped at the time limit of ${limits.seconds} s`;
  if (kind === "memory-limit") return `was stopped at the memory limit of ${limits.mebibytes} MiB`;
}
