import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidArgumentError } from "../lib/base/errors.ts";
import { writeAtomic } from "../lib/base/files.ts";
import { invocation } from "../lib/base/names.ts";
import { writeOutputFile } from "../lib/base/output_directory.ts";
import { formatRows } from "../lib/present/bench_table.ts";
import { toPng } from "../lib/present/plots/mod.ts";
import { createRunFolder, formatResults } from "../lib/results/mod.ts";
import { type Attempt, attemptKernel, DEFAULT_SECONDS } from "../lib/workbench/attempt.ts";
import { blocksText } from "../lib/workbench/blocks.ts";
import { formatMap } from "../lib/workbench/judge/error_map.ts";
import { placing, preparePlots } from "../lib/workbench/figures.ts";
import { describeAttempt, profileTable, recordedTable } from "../lib/workbench/report.ts";
import { starter, starterNames } from "../lib/workbench/starters.ts";
import { readKernelFile } from "../lib/workbench/kernel_file.ts";
import { exitOnInterrupt } from "./cli/interrupt.ts";
import {
  applyLimits,
  BUILD_OPTIONS,
  MEMORY_LIMIT_OPTION,
  parseBuildFlags,
  REQUIRE_OPTION,
  sayBuilding,
} from "./cli/kernel_file.ts";
import { EXIT, integerFlag, main } from "./cli/mod.ts";

const EXIT_CODES: Record<Attempt["status"], number> = {
  "correct": EXIT.ok,
  "wrong": EXIT.failed,
  "compile-error": EXIT.failed,
  "unchecked": EXIT.noGpu,
};

function writeStarter(rung: string, path: string, typed: string): void {
  const text = starter(rung);
  if (existsSync(path)) throw new InvalidArgumentError(`${typed} exists; choose another name`);
  writeAtomic(path, text);
  console.log(`Wrote ${typed}. Fill in each TODO, then run: ${invocation("try")} ${typed}`);
}

/** Writes the ladder, and the rows if they were measured here. */
async function save(attempt: Attempt, out: string | undefined): Promise<string[]> {
  const placed = placing(attempt);
  if (!placed) return [];
  const { dir, file, id } = createRunFolder(out, "ladder.png");
  writeAtomic(file, await toPng(placed.figure));
  if (placed.recorded) return [file];
  const csv = join(dir, "try.csv");
  writeOutputFile(csv, formatResults(placed.rows.map((row) => ({ ...row, run: id }))));
  return [file, csv];
}

function toRecord(
  { source: { imitates, call, gate }, kernels, listing: _, ...outcome }: Attempt,
): object {
  return { ...outcome, imitates, call: call?.statement, gate, kernels: kernels?.map(toRecord) };
}

function print(attempt: Attempt): void {
  const placed = placing(attempt);
  const paragraphs = [
    blocksText(describeAttempt(attempt)),
    attempt.failure?.map && formatMap(attempt.failure.map),
    placed && (placed.recorded ? recordedTable(placed.rows) : formatRows(placed.rows)),
    profileTable(attempt),
  ];
  console.log(paragraphs.filter(Boolean).join("\n\n"));
}

await main({
  name: "try",
  summary:
    "Compile your own kernel, check it, time it, and draw it on the ladder beside the rung " +
    "it imitates. A wrong result gets a map and a likely cause. Without a GPU it is checked on " +
    "the CPU, and not timed.",
  positionals: { usage: "FILE.cu", min: 1, max: 1 },
  options: {
    starter: {
      value: "RUNG",
      help: `Only write a starter to FILE.cu: ${starterNames().join(", ")}.`,
    },
    imitates: {
      value: "RUNG",
      help: "The rung to compare with. Default: the file's // imitates: line.",
    },
    ...BUILD_OPTIONS,
    require: REQUIRE_OPTION,
    shape: { value: "MxNxK", help: "The problem to time. Default: 2048x2048x2048." },
    profile: { help: "Also run it under ncu." },
    "time-limit": {
      value: "SECONDS",
      help: `Kill a kernel that takes longer on one small problem. Default: ${DEFAULT_SECONDS}.`,
    },
    "memory-limit": MEMORY_LIMIT_OPTION,
    cpu: { help: "Use only the CPU emulator, even with a GPU." },
    device: { value: "N", help: "The GPU to use. Default: 0." },
    out: {
      value: "DIR",
      help: "Where to write ladder.png and try.csv. Default: a new folder under runs/.",
    },
    json: { help: "Print the outcome as JSON." },
  },
  notes:
    `FILE.cu is any CUDA source, header or notebook, a starter, or a copy of a rung. How to call it
is found out, and printed as a // call: line. It runs as your own program, with your rights.

  ${invocation("try")} my.cu --starter v2_smem
  ${invocation("try")} my.cu

Exit codes: 0 correct, 1 wrong or does not compile, 2 bad input, 3 nothing here can run it.`,
}, async ({ flags, positionals: [typed] }) => {
  if (flags.starter) return writeStarter(flags.starter, resolve(typed), typed);
  exitOnInterrupt();
  const file = { ...readKernelFile(typed, flags.call), ...parseBuildFlags(flags) };
  const timeLimit = integerFlag("--time-limit", flags["time-limit"], { min: 1, max: 3600 });
  applyLimits(flags["memory-limit"], timeLimit);
  const attempt = await attemptKernel(file.text, {
    ...file,
    require: flags.require,
    imitates: flags.imitates,
    shape: flags.shape,
    profile: flags.profile,
    timeLimit,
    cpu: flags.cpu,
    device: integerFlag("--device", flags.device),
    onBuilding: sayBuilding,
    onWaiting: preparePlots,
  });
  if (!flags.json) print(attempt);
  const files = await save(attempt, flags.out);
  if (flags.json) {
    console.log(JSON.stringify({ ...toRecord(attempt), files }));
  } else if (files.length) console.log(`\n${files.map((file) => `Wrote ${file}`).join("\n")}`);
  return EXIT_CODES[attempt.status];
});
