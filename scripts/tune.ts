import { join } from "node:path";
import process from "node:process";
import { InvalidArgumentError, NoGpuError } from "../lib/base/errors.ts";
import { invocation } from "../lib/base/names.ts";
import { writeOutputFile } from "../lib/base/output_directory.ts";
import { parseShape } from "../lib/base/shapes.ts";
import { ASSUMED_GPU } from "../lib/emulate/gpus.ts";
import { whyNoGpu } from "../lib/native/device.ts";
import { toPng } from "../lib/present/plots/mod.ts";
import { textTable } from "../lib/present/table.ts";
import { createRunFolder } from "../lib/results/mod.ts";
import { tuningFigure } from "../lib/workbench/figures.ts";
import { describeGpu } from "../lib/workbench/gpu.ts";
import {
  combinations,
  defaultSweep,
  formatSweep,
  tunableRungs,
} from "../lib/workbench/tune/sweep.ts";
import { fileTarget, rungTarget } from "../lib/workbench/tune/target.ts";
import { type Progress, TUNING_SHAPE } from "../lib/workbench/tune/tune.ts";
import { candidateTable, tuningCsv, winnerSentence } from "../lib/workbench/tune/report.ts";
import { readKernelFile } from "../lib/workbench/kernel_file.ts";
import { exitOnInterrupt } from "./cli/interrupt.ts";
import {
  applyLimits,
  BUILD_OPTIONS,
  MEMORY_LIMIT_OPTION,
  namesFile,
  parseBuildFlags,
} from "./cli/kernel_file.ts";
import { EXIT, integerFlag, main } from "./cli/mod.ts";

function list(): void {
  const rows = tunableRungs().map((rung) => {
    const sweep = defaultSweep(rung);
    return [rung, String(combinations(sweep).length), formatSweep(sweep)];
  });
  console.log(textTable(["rung", "candidates", "sweep"], rows));
}

const progress: Progress = (stage, done, total) => {
  const line = `${stage} ${done} of ${total}`;
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${done < total ? line : ""}`);
  else if (done === total) console.error(line);
};

await main({
  name: "tune",
  summary: "Sweep the tile parameters of rungs or of your own file on this GPU, without editing " +
    "the source. Each candidate is verified and timed. A rung's winner is saved for bench --tuned, and a file's as a copy.",
  positionals: { usage: "RUNG|FILE.cu..." },
  options: {
    list: { help: "Show the rungs that can be tuned, and what is swept by default." },
    sweep: {
      value: "TEXT",
      help: 'Sweep these instead, such as "BM=64,128 BK=8,16". The rest stay as in the source.',
    },
    shape: { value: "MxNxK", help: "The problem to tune for. Default: 4096x4096x4096." },
    ...BUILD_OPTIONS,
    "memory-limit": MEMORY_LIMIT_OPTION,
    "dry-run": { help: "Only compile, to see which combinations are valid. Needs no GPU." },
    device: { value: "N", help: "The GPU to use. Default: 0." },
    out: {
      value: "DIR",
      help: "Where to write heat maps and tables. Default: a new folder under runs/.",
    },
  },
  notes: `  ${invocation("tune")} v4_2dtile
  ${invocation("bench")} --tuned --kernels v4_2dtile
  ${invocation("tune")} my.cu --sweep "TILE=8,16,32"

Rungs' winners are kept under runs/tuned/, or in the folder that SGEMM_TUNED names.
Exit codes: 0 a winner was saved, 1 none was or a candidate was wrong, 2 bad input, 3 no GPU.`,
}, async ({ flags, positionals }) => {
  if (flags.list) return list();
  if (positionals.length === 0) {
    throw new InvalidArgumentError(
      `name a rung or a .cu file to tune: ${tunableRungs().join(", ")}`,
    );
  }
  const targets = [...new Set(positionals)].map((typed) =>
    namesFile(typed)
      ? fileTarget({ ...readKernelFile(typed, flags.call), ...parseBuildFlags(flags) }, flags.sweep)
      : rungTarget(typed, flags.sweep)
  );
  const shape = flags.shape ? parseShape(flags.shape) : TUNING_SHAPE;
  const device = integerFlag("--device", flags.device);
  const noGpu = whyNoGpu();
  applyLimits(flags["memory-limit"]);
  exitOnInterrupt();

  if (flags["dry-run"]) {
    const capability = (noGpu ? ASSUMED_GPU : describeGpu(device)).computeCapability;
    for (const { name, compile } of targets) {
      const candidates = await compile(capability, progress);
      console.log(
        `${name}, compiled for sm_${capability} and not run\n${candidateTable(candidates)}\n`,
      );
    }
    return;
  }
  if (noGpu) throw new NoGpuError(`tuning needs a GPU (${noGpu}); --dry-run only compiles`);

  const gpu = describeGpu(device);
  const { dir } = createRunFolder(flags.out, `tune-${targets[0].name}.csv`);
  let sound = true;
  for (const { name, tune, edited } of targets) {
    const tuning = await tune(shape, gpu, progress);
    console.log(
      `${name} on ${gpu.name}\n${candidateTable(tuning.candidates)}\n\n${winnerSentence(tuning)}`,
    );
    const [csv, png, copy] = ["csv", "png", "cu"].map((type) => join(dir, `tune-${name}.${type}`));
    writeOutputFile(csv, tuningCsv(tuning));
    if (tuning.winner) writeOutputFile(png, await toPng(tuningFigure(tuning)));
    if (tuning.winner && edited) writeOutputFile(copy, edited(tuning.winner.settings));
    for (const file of tuning.winner ? [tuning.winner.savedTo ?? copy, csv, png] : [csv]) {
      console.log(`Wrote ${file}`);
    }
    sound &&= Boolean(tuning.winner) &&
      tuning.candidates.every(({ status }) => status !== "failed");
  }
  return sound ? EXIT.ok : EXIT.failed;
});
