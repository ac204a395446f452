// Runs a program under ncu.
import { spawn, spawnSync } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";
import { ToolError } from "../../base/errors.ts";
import { throwIfStopped, throwIfStopWasWhy } from "../../base/stop.ts";
import { findTool } from "../../base/tools.ts";
import { NO_LIMITS, spawnSupervised } from "../../emulate/supervisor.ts";
import { METRIC_KEYS, METRICS, STALL_KEYS, stallMetric } from "../../results/mod.ts";
import { type NcuLaunch, parseNcuCsv } from "./ncu_csv.ts";

export interface NcuOptions {
  /** It runs a user's kernel, so none of its processes may outlive this one. */
  isUserCode?: boolean;
  /** The program and its arguments. No shell sees them. */
  command: readonly string[];
  /** Such as 90. It selects the counters that only some GPUs have. */
  computeCapability?: number;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** Called with each line that the program writes to stderr. */
  onStderr?: (line: string) => void;
}

export interface NcuOutcome {
  launches: NcuLaunch[];
  /** Why ncu or the program failed, if it did. */
  failure?: string;
}

/** Failures that no other kernel or second attempt would escape. */
const OBSTACLES: readonly (readonly [RegExp, string])[] = [
  [
    /ERR_NVGPUCTRPERM/,
    "the driver lets only administrators read GPU counters (ERR_NVGPUCTRPERM): profile as root, " +
    "or put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in a file under " +
    "/etc/modprobe.d and reboot; a container also needs --cap-add=SYS_ADMIN",
  ],
  [
    /driver resource was unavailable/i,
    "another program holds the GPU's counters: pause DCGM or the other profiler",
  ],
  [
    /not compatible with the installed CUDA driver|Profiling is not supported on/i,
    "this ncu does not support this driver or GPU: install the Nsight Compute that matches them",
  ],
];

export function requireNcu(): string {
  const path = findTool("ncu");
  if (path) return path;
  throw new ToolError(
    "ncu (NVIDIA Nsight Compute) was not found: `scripts/run --with-ncu TASK` installs it, " +
      "or put your own on PATH or name it in SGEMM_NCU; unless you are root, it also needs " +
      "`options nvidia NVreg_RestrictProfilingToAdminUsers=0` under /etc/modprobe.d",
  );
}

/** Such as "2025.3.1.0", or "". */
export function ncuVersion(): string {
  const { stdout } = spawnSync(requireNcu(), ["--version"], { encoding: "utf8" });
  return /Version (\S+)/.exec(stdout ?? "")?.[1] ?? "";
}

/** Hardware counters only: a metric that patches the SASS would slow the early rungs to minutes. */
function collectedMetrics(computeCapability = 0): string[] {
  const stalls = STALL_KEYS.filter((reason) => {
    if (reason === "gmma") return computeCapability === 90;
    return reason !== "imc_miss" || computeCapability < 100;
  });
  const counters = METRIC_KEYS.flatMap((key) => METRICS[key].ncu ?? []).map((name) =>
    computeCapability >= 120 ? name.replace(/^dram__bytes_/, "dram__bytes_op_") : name
  );
  return [...counters, ...stalls.map(stallMetric)];
}

function ncuArguments({ command, computeCapability }: NcuOptions): string[] {
  return [
    ["--clock-control", "none"],
    ["--cache-control", "all"],
    ["--csv", "--page", "raw", "--print-units", "base"],
    ["--metrics", collectedMetrics(computeCapability).join(",")],
    ["--profile-from-start", "off"],
    command,
  ].flat();
}

/** The program's own complaint, else ncu's first. */
function firstComplaint(output: string): string | undefined {
  return (/^error: (.+)/m.exec(output) ?? /^==ERROR== (.+)/m.exec(output))?.[1];
}

/** Throws a ToolError where nothing can be profiled, and reports any other failure. */
export async function runNcu(options: NcuOptions): Promise<NcuOutcome> {
  throwIfStopped();
  const [program, args] = [requireNcu(), ncuArguments(options)];
  const env = { ...process.env, ...options.env, LC_ALL: "C", NO_COLOR: "1" };
  const ncu = options.isUserCode
    ? spawnSupervised([program, ...args], { limits: NO_LIMITS, env }).child
    : spawn(program, args, { env });
  ncu.stdin.end();
  let stdout = "", stderr = "";
  ncu.stdout.setEncoding("utf8").on("data", (chunk: string) => stdout += chunk);
  createInterface({ input: ncu.stderr }).on("line", (line: string) => {
    stderr += `${line}\n`;
    options.onStderr?.(line);
  });

  const ending = await new Promise<string | undefined>((resolve, reject) => {
    ncu.on("error", (error) => reject(new ToolError(`ncu did not start: ${error.message}`)));
    ncu.on("close", (code, signal) => {
      resolve(code === 0 ? undefined : `ncu ended with ${signal ?? `status ${code}`}`);
    });
  });

  if (ending) await throwIfStopWasWhy();
  const output = `${stderr}${stdout}`;
  const obstacle = OBSTACLES.find(([pattern]) => pattern.test(output));
  if (obstacle) throw new ToolError(obstacle[1]);
  if (ending) return { launches: [], failure: firstComplaint(output) ?? ending };
  return { launches: parseNcuCsv(stdout) };
}
