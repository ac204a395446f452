import { messageOf, SgemmError } from "../lib/base/errors.ts";
import { writeAtomic } from "../lib/base/files.ts";
import { formatNumber } from "../lib/base/numbers.ts";
import { shapeLabel } from "../lib/base/shapes.ts";
import { benchJobs, type BenchOptions, checkTiming } from "../lib/measure/bench/bench.ts";
import { type CutCell, describeCuts } from "../lib/measure/bench/cuts.ts";
import { selectRecorded } from "../lib/measure/bench/recorded.ts";
import { addVariants, type Variant } from "../lib/measure/bench/variants.ts";
import { lockClocks } from "../lib/measure/clocks.ts";
import { HALVES } from "../lib/measure/verify/halves.ts";
import { checkSelection, type Job, planJobs, selectedSuites } from "../lib/measure/verify/plan.ts";
import { type Gpu, requireGpu, selectGpu, whyNoGpu } from "../lib/native/device.ts";
import { listKernels } from "../lib/native/registry.ts";
import { formatRows, formatRunInfo, LEGEND, statusText } from "../lib/present/bench_table.ts";
import { runPlotFiles, writePlotFiles } from "../lib/present/plots/run_plots.ts";
import { createRunFolder, loadPublished, type Row, withDerived } from "../lib/results/mod.ts";
import { Saver } from "../lib/results/saver.ts";
import { loadTuned } from "../lib/workbench/tune/tuned.ts";
import {
  type Arguments,
  type Command,
  EXIT,
  type Flags,
  integerFlag,
  interruptible,
  main,
} from "./cli/mod.ts";
import { Progress } from "./cli/progress.ts";
import { selectionOf, SELECTORS, SUITES_HELP } from "./cli/selection.ts";

const BENCH = {
  name: "bench",
  summary: "Verify and time kernels, by default all of them at 4096³. Prints a table and writes " +
    "raw.csv and plots. Without a GPU, it shows the published run.",
  options: {
    ...SELECTORS,
    runs: {
      value: "N",
      help: "Timed calls. Default: 100, or fewer for kernels that are slow on this GPU.",
    },
    warmups: { value: "N", help: "Untimed calls before them. Default: 10." },
    pause: { value: "MS", help: "Idle time before each kernel's warm-ups. Default: 100." },
    "flush-l2": { help: "Flush the L2 cache before each timed call." },
    "lock-clocks": { help: "Fix the clocks with nvidia-smi for this run. Needs root." },
    tuned: { help: "Also run the winners that the tune task saved for this GPU." },
    out: { value: "DIR", help: "Where to write. Default: a new folder under runs/." },
    label: { value: "TEXT", help: "Your own name for the run, stored in each row." },
    json: { help: "Print the rows as JSON in place of the table." },
    "require-gpu": { help: "Fail without a GPU instead of showing the published run." },
  },
  notes: `${SUITES_HELP}

A kernel gets about a minute for a problem, unless --runs is given. One that cannot keep to that,
and a problem that the GPU's memory cannot hold, are skipped with the reason.
Ctrl-C stops the run and keeps the rows already measured.
Exit codes: 0 nothing failed, 1 a kernel failed, 2 bad input, 3 no GPU, 130 interrupted.`,
} as const satisfies Command;

type BenchFlags = Flags<typeof BENCH.options>;

/** The rows are already safe, so a plot that cannot be drawn is only a warning. */
async function drawPlots(rows: Row[], dir: string, recorded: boolean): Promise<string[]> {
  try {
    return await writePlotFiles(runPlotFiles(rows, { recorded }), dir);
  } catch (error) {
    console.error(`warning: the plots could not be drawn: ${messageOf(error)}`);
    return [];
  }
}

function show(rows: Row[], files: string[], flags: BenchFlags, recorded: boolean): void {
  if (flags.json) return console.log(JSON.stringify({ recorded, files, rows: withDerived(rows) }));
  if (rows.length === 0) return;
  const mark = `RECORDED on another machine on ${rows[0].date.slice(0, 10)}, not measured here.`;
  const marks = recorded ? [mark] : [];
  const written = files.map((file) => `Wrote ${file}`).join("\n");
  const parts = [...marks, formatRunInfo(rows[0]), formatRows(rows), LEGEND, ...marks, written];
  console.log(parts.filter(Boolean).join("\n\n"));
}

async function showRecorded(why: string, options: BenchOptions, flags: BenchFlags): Promise<void> {
  const published = loadPublished();
  const rows = selectRecorded(published, options);
  const instead = rows.length > 0
    ? "Showing the published run."
    : published.length > 0
    ? "The published run has no rows for this selection."
    : "There is no published run to show.";
  console.error(`No GPU to measure on (${why}). ${instead}`);
  if (rows.length === 0) return show(rows, [], flags, true);
  // Only plots are written: a raw.csv here could later be taken for this machine's.
  const { dir, file } = createRunFolder(flags.out, "RECORDED.txt");
  writeAtomic(file, `These plots show the published run, recorded on ${rows[0].gpu}.\n`);
  show(rows, await drawPlots(rows, dir, true), flags, true);
}

/** Registers the saved winners, and selects each along with its rung. */
async function addTuned(options: BenchOptions): Promise<Variant[]> {
  const winners = (await loadTuned()).filter(({ rung }) => options.kernels?.includes(rung) ?? true);
  options.kernels &&= [...options.kernels, ...winners.map(({ name }) => name)];
  for (const { name, rung, settings } of winners) {
    console.error(`${name} is ${rung} with the tuned parameters ${settings}.`);
  }
  return winners;
}

/** Registers the halves if their suite is selected. The other suites can do without a compiler. */
async function addHalves(options: BenchOptions, gpu: Gpu): Promise<Variant[]> {
  if (options.kernels || !selectedSuites(options, []).has("halves")) return [];
  const runnable = listKernels().filter(({ unavailable }) => !unavailable).map(({ name }) => name);
  const halves = HALVES.filter(({ rung }) => runnable.includes(rung));
  try {
    await addVariants(halves, gpu);
    return halves;
  } catch (error) {
    if (!(error instanceof SgemmError)) throw error;
    console.error(`warning: the halves are left out: ${error.message}`);
    return [];
  }
}

const stepOf = (problem: Pick<Job, "shape" | "inputs">, kernel: string) =>
  `${shapeLabel(problem.shape)} ${problem.inputs} ${kernel}`;

async function measure(options: BenchOptions, flags: BenchFlags): Promise<number> {
  const gpu = selectGpu(options.device);
  const variants = [
    ...flags.tuned ? await addTuned(options) : [],
    ...await addHalves(options, gpu),
  ];
  const tuning = new Map(variants.map(({ name, settings }) => [name, settings]));
  const jobs = planJobs(options, ["default"], gpu);
  const progress = new Progress(jobs.reduce((sum, job) => sum + job.kernels.length, 0));
  const folder = createRunFolder(flags.out);
  const saver = new Saver(folder);
  const { rows } = saver;
  const cuts: CutCell[] = [];

  function onRow(row: Row): void {
    saver.add(row);
    const outcome = row.status === "ok"
      ? `${formatNumber(row.gflops)} GFLOP/s`
      : statusText(row.status, row.reason);
    progress.finish(`${stepOf({ shape: row, inputs: row.inputs }, row.kernel)}: ${outcome}`);
  }

  return await interruptible(async (signal) => {
    let lock;
    try {
      lock = flags["lock-clocks"] ? lockClocks(gpu.uuid) : undefined;
      if (lock) console.error(lock.summary);
      await benchJobs(gpu, jobs, { ...options, ceilings: true, signal, onRow }, {
        run: { run: folder.id, lockedSmMhz: lock?.smMhz, lockedMemoryMhz: lock?.memoryMhz },
        tuning,
        onCut: (row, cut) => cuts.push({ row, cut }),
        onStart: (job, kernel) => progress.start(stepOf(job, kernel.name)),
      });
    } finally {
      lock?.restore();
      progress.clear();
      saver.close();
      if (rows.length > 0) {
        const plots = signal.aborted ? [] : await drawPlots(rows, folder.dir, false);
        show(rows, [folder.file, ...plots], flags, false);
        for (const note of describeCuts(rows[0], cuts)) console.error(`note: ${note}`);
      }
    }
    const failed = [...new Set(rows.filter((row) => row.status === "failed").map((r) => r.kernel))];
    if (failed.length > 0) console.error(`error: verification failed for ${failed.join(", ")}`);
    const allCut = cuts.length > 0 && rows.every((row) => row.status === "unsupported");
    if (allCut) console.error("error: nothing fits this GPU; choose a smaller shape");
    if (!signal.aborted) return failed.length > 0 || allCut ? EXIT.failed : EXIT.ok;
    console.error(`Interrupted. Rows kept: ${rows.length}.`);
    return EXIT.interrupted;
  });
}

async function runBench({ flags }: Arguments<typeof BENCH.options>): Promise<number | void> {
  const options: BenchOptions = {
    ...selectionOf(flags),
    runs: integerFlag("--runs", flags.runs, { min: 1 }),
    warmups: integerFlag("--warmups", flags.warmups),
    pauseMs: integerFlag("--pause", flags.pause),
    flushL2: flags["flush-l2"],
    label: flags.label,
  };
  checkSelection(options);
  checkTiming(options);
  if (flags["require-gpu"]) requireGpu();
  const why = whyNoGpu();
  return await (why ? showRecorded(why, options, flags) : measure(options, flags));
}

await main(BENCH, runBench);
