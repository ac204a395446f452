/** The flags and the progress that `ladder` and `grade` share. */
import { InvalidArgumentError } from "../../lib/base/errors.ts";
import { printable } from "../../lib/base/names.ts";
import type { Shape } from "../../lib/base/shapes.ts";
import { DEFAULT_LIMITS } from "../../lib/emulate/supervisor.ts";
import { whyNoGpu } from "../../lib/native/device.ts";
import { MOST_SECONDS } from "../../lib/workbench/attempt.ts";
import type { BatchOptions } from "../../lib/workbench/batch/batch.ts";
import { verdictWords } from "../../lib/workbench/batch/verdict.ts";
import { describeGpu, secondsToMeasure } from "../../lib/workbench/gpu.ts";
import { levelNamed } from "../../lib/workbench/judge/levels.ts";
import type { Flags } from "./command.ts";
import { integerFlag } from "./flags.ts";
import {
  BUILD_OPTIONS,
  MEMORY_LIMIT_OPTION,
  parseBuildFlags,
  parseMemoryLimit,
  REQUIRE_OPTION,
  sayBuilding,
} from "./kernel_file.ts";
import { Progress } from "./progress.ts";

export const BATCH_OPTIONS = {
  ...BUILD_OPTIONS,
  require: REQUIRE_OPTION,
  "time-limit": {
    value: "SECONDS",
    help:
      `For one file, its compiling included. Default: ${DEFAULT_LIMITS.seconds}, and more with a GPU.`,
  },
  "memory-limit": MEMORY_LIMIT_OPTION,
  jobs: { value: "N", help: "Files at a time with no GPU. Default: one for each core." },
  again: { help: "Judge every file, even those that have not changed." },
  cpu: { help: "Use only the CPU emulator, even with a GPU." },
  device: { value: "N", help: "The GPU to use. Default: 0." },
  json: { help: "Print the table as JSON." },
} as const;

/** Checks the flags, and says where the `count` files will be judged. */
export function batchOptions(
  flags: Flags<typeof BATCH_OPTIONS>,
  shape: Shape,
  count: number,
): BatchOptions & { progress: Progress } {
  const limit = integerFlag("--time-limit", flags["time-limit"], { min: 1, max: MOST_SECONDS });
  const mebibytes = parseMemoryLimit(flags["memory-limit"]);
  const jobs = integerFlag("--jobs", flags.jobs, { min: 1, max: 256 });
  const device = integerFlag("--device", flags.device);
  const require = levelNamed(flags.require ?? "whole-tiles");
  const buildOptions = parseBuildFlags(flags);
  if (flags.cpu && device !== undefined) {
    throw new InvalidArgumentError("--cpu and --device cannot both be given");
  }
  const noGpu = flags.cpu ? "--cpu was given" : whyNoGpu();
  const gpu = noGpu ? undefined : describeGpu(device);
  console.error(
    gpu ? `Judging and timing on ${gpu.name}.` : `Judging on the CPU, with no times: ${noGpu}.`,
  );
  // ncu runs a kernel about as often again as timing does.
  const seconds = limit ?? DEFAULT_LIMITS.seconds + (gpu ? 2 * secondsToMeasure(shape) : 0);
  const progress = new Progress(count);
  return {
    gpu,
    jobs,
    again: flags.again,
    limits: { seconds, mebibytes },
    attempt: { shape, require, call: flags.call, cpu: flags.cpu, ...buildOptions },
    progress,
    onBuilding: sayBuilding,
    onStart: (name) => progress.start(printable(name)),
    onDone: ({ name, judged, kept }) =>
      progress.finish(`${printable(name)}: ${verdictWords(judged)}${kept ? " (unchanged)" : ""}`),
  };
}
