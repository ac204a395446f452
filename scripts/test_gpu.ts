import { availableParallelism } from "node:os";
import process from "node:process";
import pLimit from "p-limit";
import { oneOf } from "../lib/base/names.ts";
import { onProcessEnd } from "../lib/base/process_end.ts";
import { requireGpu, selectGpu, whyNoGpu } from "../lib/native/device.ts";
import { libraryPath } from "../lib/native/library.ts";
import { kernelNames, listKernels } from "../lib/native/registry.ts";
import type { Outcome } from "../tests/runner/gpu/outcome.ts";
import { type Part, PARTS, type Unit, unitsOf } from "../tests/runner/gpu/parts.ts";
import { killAll } from "../tests/runner/gpu/process.ts";
import { formatTally, sum } from "../tests/runner/tally.ts";
import { chosen } from "./cli/flags.ts";
import { type Arguments, type Command, EXIT, integerFlag, listFlag, main } from "./cli/mod.ts";

const TEST_GPU = {
  name: "test:gpu",
  summary:
    "Run every test that needs a GPU, or only the parts named. It carries on after a failure.",
  positionals: { usage: "[PART...]" },
  options: {
    skip: { value: "A,B", help: "Leave these parts out." },
    kernels: { value: "A,B", help: "The kernels that the first five parts test. Default: all." },
    seed: { value: "N", help: "The seed of the random problems. Default: 1." },
    jobs: {
      value: "N",
      help: "Processes at once. Default: one per core and per 4 GiB of the GPU.",
    },
    timeout: {
      value: "SECONDS",
      help:
        "The time limit of each process; the last four parts get four times as long. Default: 120.",
    },
    "require-gpu": { help: "Fail without a GPU instead of skipping." },
  },
  notes: `Parts:
${Object.entries(PARTS).map(([name, about]) => `  ${name.padEnd(12)}${about}`).join("\n")}

CUDA_VISIBLE_DEVICES picks the GPU.
Exit codes: 0 nothing failed, 1 a test failed, 2 bad input, 3 no GPU.`,
} as const satisfies Command;

const BYTES_PER_PROCESS = 4 * 2 ** 30;
const LONGEST_LINE = 300;

function runUnits(units: Unit[], jobs: number): Promise<Outcome[]> {
  return pLimit(jobs).map(units, async (unit) => {
    const start = performance.now();
    const outcome = await unit.run();
    const seconds = ((performance.now() - start) / 1000).toFixed(0);
    const mark = outcome.failed ? "FAIL" : outcome.passed ? "ok  " : "skip";
    const details = outcome.details.map((line) => `\n       ${line.slice(0, LONGEST_LINE)}`);
    console.log(`${mark} ${unit.name}: ${formatTally(outcome)} (${seconds} s)${details.join("")}`);
    return outcome;
  });
}

async function runGpuTests(
  { flags, positionals }: Arguments<typeof TEST_GPU.options>,
): Promise<number> {
  const parts = chosen("part", Object.keys(PARTS) as Part[], positionals, flags.skip);
  const names = listFlag("--kernels", flags.kernels)?.map((name) =>
    oneOf("kernel", name, kernelNames().filter((name) => !name.startsWith("cublas")))
  );
  const jobs = integerFlag("--jobs", flags.jobs, { min: 1 });
  const seconds = integerFlag("--timeout", flags.timeout, { min: 1, max: 86_400 }) ?? 120;
  process.env.SGEMM_TEST_SEED = String(integerFlag("--seed", flags.seed, { max: 2 ** 30 }) ?? 1);

  if (flags["require-gpu"]) requireGpu();
  const why = whyNoGpu();
  if (why) {
    console.log(`Skipped, since there is no GPU (${why}): ${parts.join(", ")}.`);
    console.log(formatTally({ passed: 0, failed: 0, skipped: parts.length }));
    return EXIT.ok;
  }
  const gpu = selectGpu();
  process.env.SGEMM_LIBRARY = libraryPath();
  const kernels = listKernels()
    .filter(({ name, kind }) => kind !== "baseline" && (names?.includes(name) ?? true));
  const units = unitsOf(parts, kernels, seconds);
  const fitting = Math.max(1, Math.floor(gpu.memoryBytes / BYTES_PER_PROCESS));
  console.log(`Testing on ${gpu.name}: ${parts.join(", ")}.`);

  const start = performance.now();
  const cancel = onProcessEnd(killAll);
  const together = units.filter(({ alone }) => !alone);
  const total = sum([
    ...await runUnits(together, jobs ?? Math.min(availableParallelism(), fitting)),
    ...await runUnits(units.filter(({ alone }) => alone), 1),
  ]);
  cancel();
  console.log(`\n${formatTally(total)} in ${((performance.now() - start) / 1000).toFixed(0)} s`);
  return total.failed ? EXIT.failed : EXIT.ok;
}

await main(TEST_GPU, runGpuTests);
