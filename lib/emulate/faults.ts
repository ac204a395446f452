// Puts into words what the emulator saw, or why a call left no result.
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import process from "node:process";
import type { Stop } from "./machine.ts";

/** A mistake that shows itself, with no need of further experiments. */
export interface Fault {
  /** "unchecked" is no mistake: its evidence says what the kernel needs and we lack. */
  cause:
    | "unchecked"
    | "fault"
    | "endless"
    | "assertion"
    | "cannot-launch"
    | "out-of-memory"
    | "bad-call"
    | "host-crash"
    | "host-touches-device"
    | "misaligned"
    | "wmma-layout"
    | "partial-warp"
    | "array-overrun"
    | "read-out-of-bounds"
    | "write-out-of-bounds"
    | "alters-inputs"
    | "uninitialised"
    | "unwritten-memory"
    | "race"
    | "race-between-blocks"
    | "copy-not-awaited"
    | "divergent-barrier";
  /** What was seen, in one sentence. */
  evidence: string;
  /** The user's line, when the emulator caught the access itself, and a race's other line. */
  line?: number;
  otherLine?: number;
}

/** An instruction's line, and then the lines from which it was inlined. */
export type Frames = { file: string; line: number }[];

/** A finding of native/emulator/machine/findings.h. */
export interface Seen {
  cause: Fault["cause"];
  /** Otherwise it only explains a wrong result. */
  certain: boolean;
  evidence: string;
  at: Frames;
  other: Frames;
}

/** The line that a reader should look at: not the toolkit's, and not one of our small helpers'. */
export function tellingFrame(frames: Frames, fileName: string): Frames[number] | undefined {
  return frames.find(({ file }) =>
    basename(file) === fileName || file.includes("/user/") ||
    !/\/(kernels\/common|include)\//.test(file)
  ) ?? frames[0];
}

export function explainSeen({ cause, evidence, at, other }: Seen, fileName: string): Fault {
  const userLine = (frames: Frames) => frames.find(({ file }) => basename(file) === fileName)?.line;
  const words = (frames: Frames) => {
    const { file = "", line } = tellingFrame(frames, fileName) ?? {};
    if (!line) return "a line that the compiler made";
    return basename(file) === fileName ? `line ${line}` : `line ${line} of ${basename(file)}`;
  };
  return {
    cause,
    evidence: evidence.replace("{at}", () => words(at)).replace("{other}", () => words(other)),
    line: userLine(at),
    otherLine: userLine(other),
  };
}

const CUDA_ERRORS: [RegExp, Fault["cause"]][] = [
  [/misaligned address/, "misaligned"],
  [/too many resources|invalid configuration|too many blocks/, "cannot-launch"],
  [/device-side assert/, "assertion"],
  [/^(?:SIG[A-Z]+|exit code \d+)$|terminate called|Assertion/, "host-crash"],
];

/** The host compiler's binutils have c++filt, and conda names its own in CXXFILT. */
function demangle(symbol: string): string {
  const { stdout } = spawnSync(process.env.CXXFILT ?? "c++filt", [symbol], { encoding: "utf8" });
  return stdout?.trim() || symbol;
}

export function explainStop(stop: Exclude<Stop, { kind: "refused" }>, fileName: string): Fault {
  if (stop.kind === "timeout") {
    const evidence = `It was still running after ${stop.seconds} s, so its process was killed.`;
    return { cause: "endless", evidence };
  }
  const said = stop.report.trim().split("\n").slice(0, 2).join(" ").slice(0, 300);
  if (stop.finding) {
    const fault = explainSeen(stop.finding, fileName);
    if (fault.cause !== "host-crash" || !said) return fault;
    return { ...fault, evidence: `${fault.evidence} It said: ${said}` };
  }
  const missing = /undefined symbol: (\w+)/.exec(stop.report)?.[1];
  if (missing) {
    return {
      cause: "unchecked",
      evidence: `it uses ${demangle(missing)}, which is not there to call`,
    };
  }
  const cause = CUDA_ERRORS.find(([pattern]) => pattern.test(stop.report))?.[1] ?? "fault";
  return { cause, evidence: `It stopped: ${said}.` };
}
