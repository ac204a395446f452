/** Attempts, explanations and sweeps as cells show them. */
import { InvalidArgumentError } from "../base/errors.ts";
import { oneOf } from "../base/names.ts";
import { type Shape, toShape } from "../base/shapes.ts";
import { ASSUMED_GPU, gpuNamed } from "../emulate/gpus.ts";
import { readSource, sourceOfRung } from "../emulate/source.ts";
import { whyNoGpu } from "../native/device.ts";
import { rungNames } from "../native/rungs.ts";
import { fenced, folded, plain } from "../present/markdown.ts";
import {
  type Attempt,
  attemptKernel,
  type AttemptOptions,
  DEFAULT_SHAPE,
  MOST_SECONDS,
} from "../workbench/attempt.ts";
import { type Block, nothingRun } from "../workbench/blocks.ts";
import { explain, type ExplainOptions, type Explanation } from "../workbench/explain/explain.ts";
import { describeCounts, drawnLine, shortfallBlocks } from "../workbench/explain/report.ts";
import { warpPicture } from "../workbench/explain/warp.ts";
import { placing, preparePlots, tuningFigure } from "../workbench/figures.ts";
import { describeGpu } from "../workbench/gpu.ts";
import { levelNamed } from "../workbench/judge/levels.ts";
import { describeAttempt, profileTable } from "../workbench/report.ts";
import { solution, starter } from "../workbench/starters.ts";
import { candidateTable, winnerSentence } from "../workbench/tune/report.ts";
import { fileTarget, rungTarget } from "../workbench/tune/target.ts";
import { type Progress, TUNING_SHAPE } from "../workbench/tune/tune.ts";
import { showBlocks } from "./blocks.ts";
import { readyEmulator, readyLibrary, readyToFindGpu } from "./builds.ts";
import { stoppable } from "./cell.ts";
import {
  callback,
  type Check,
  flag,
  integer,
  kernel,
  list,
  options,
  rung,
  shape,
  text,
} from "./checks.ts";
import { markdown, picture, plot } from "./display.ts";
import { withGpuLock } from "./gpu_lock.ts";
import { starterName } from "./kernel_text.ts";
import { withProgress } from "./progress.ts";
import { mapDrawing, warpDrawing } from "../workbench/pictures.ts";

const leaveGpuAlone = () => Boolean(Deno.env.get("SGEMM_RECORDED"));

/** A kernel's text has spaces, and a rung's name has none. */
const isSource = (rungOrSource: string) => /\s/.test(String(rungOrSource).trim());

/** As a cell's last value it would otherwise be printed in full, under what was just shown. */
function shownAs<T>(value: T, text: string): T {
  return Object.defineProperty(value, Symbol.for("Jupyter.display"), {
    value: () => ({ "text/plain": text }),
  });
}

async function hasGpu(): Promise<boolean> {
  await readyToFindGpu();
  if (whyNoGpu()) return false;
  await readyLibrary();
  return true;
}

/** A source with nothing in it to launch is one more way for a kernel to be wrong. */
function unreadable(text: string, options: AttemptOptions): Attempt | undefined {
  try {
    readSource(text, options);
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    return {
      status: "compile-error",
      source: { fileName: options.fileName ?? "kernel.cu", text, gate: "fp32", todos: [] },
      shape: toShape(options.shape ?? DEFAULT_SHAPE),
      diagnostics: [{ severity: "error", message: error.message }],
      passed: 0,
      rows: [],
      printed: "",
      notes: [],
    };
  }
}

async function attempted(source: string, options: AttemptOptions): Promise<Attempt> {
  const { cpu = leaveGpuAlone() } = options;
  const onGpu = !cpu && await hasGpu();
  await readyEmulator(options.onBuilding);
  const run = () => attemptKernel(source, { onWaiting: preparePlots, ...options, cpu });
  return await (onGpu ? withGpuLock(run) : run());
}

/** `refusal` says why nothing was run, if nothing was. */
export async function attemptOrRefusal(
  source: string,
  options: AttemptOptions,
): Promise<{ attempt: Attempt; refusal?: Block[] }> {
  const attempt = unreadable(source, options);
  if (!attempt) return { attempt: await attempted(source, options) };
  return { attempt, refusal: nothingRun(attempt.diagnostics[0].message) };
}

async function showAttempt(source: string, options: AttemptOptions = {}): Promise<Attempt> {
  const { attempt, refusal } = await attemptOrRefusal(source, options);
  await showBlocks(refusal ?? describeAttempt(attempt));
  if (attempt.failure?.map) await picture("Where C is wrong", mapDrawing(attempt.failure.map));
  const placed = placing(attempt);
  if (placed) await plot(placed.figure);
  const counters = profileTable(attempt);
  if (counters) await markdown(fenced("text", counters));
  return shownAs(attempt, `status: ${attempt.status}`);
}

async function showExplanation(
  rungOrSource: string,
  options: ExplainOptions & { call?: string } = {},
): Promise<Explanation> {
  const source = isSource(rungOrSource)
    ? readSource(rungOrSource, { call: options.call })
    : sourceOfRung(oneOf("rung", rungOrSource, rungNames()));
  await readyEmulator(options.onBuilding);
  const found = await explain(source, options);
  await showBlocks(describeCounts(found, source));
  await picture("What one warp touches", warpDrawing(warpPicture(drawnLine(found))));
  await showBlocks(shortfallBlocks("Mend first:", found.mend, source));
  return shownAs(found, `lesson: ${found.mend.lesson}`);
}

async function showWithSolution(rung: string): Promise<void> {
  await markdown(
    fenced("cpp", starter(rung)),
    folded(`A solution for ${rung}`, fenced("cpp", solution(rung))),
  );
}

function sweeping<T>(work: (onProgress: Progress) => Promise<T>): Promise<T> {
  const doing = { compiled: "Compiling the candidates", measured: "Timing the candidates" };
  return withProgress((report) => {
    report(doing.compiled);
    return work((stage, done, total) => report(doing[stage], done, total));
  });
}

async function showTuning(
  rungOrSource: string,
  options: { sweep?: string; shape?: Shape | number | string; call?: string } = {},
): Promise<void> {
  const target = isSource(rungOrSource)
    ? fileTarget({ text: rungOrSource, call: options.call }, options.sweep)
    : rungTarget(rungOrSource, options.sweep);
  const shape = toShape(options.shape ?? TUNING_SHAPE);
  if (leaveGpuAlone() || !await hasGpu()) {
    const candidates = await sweeping((onProgress) =>
      target.compile(ASSUMED_GPU.computeCapability, onProgress)
    );
    return await markdown(
      "No GPU is in use, so the candidates were compiled but neither run nor timed.",
      fenced("text", candidateTable(candidates)),
    );
  }
  if (isSource(rungOrSource)) await readyEmulator();
  const tuning = await withGpuLock(() =>
    sweeping((onProgress) => target.tune(shape, describeGpu(), onProgress))
  );
  await markdown(fenced("text", candidateTable(tuning.candidates)), plain(winnerSentence(tuning)));
  if (tuning.winner) await plot(tuningFigure(tuning));
}

const textFor = (read: (name: string) => unknown): Check => (value, what) => {
  text(value, what);
  read(value as string);
};

/** Compiles, judges and times a kernel, and shows the outcome. A wrong kernel is not an error. */
export const tryKernel: typeof showAttempt = stoppable("tryKernel", {
  source: text,
  options: options({
    imitates: rung,
    call: text,
    require: textFor(levelNamed),
    shape,
    profile: flag,
    timeLimit: integer({ min: 1, max: MOST_SECONDS }),
    cpu: flag,
    device: integer(),
    beside: list(kernel),
    fileName: text,
    includeDir: text,
    onBuilding: callback,
    onWaiting: callback,
    onTiming: callback,
  }),
}, showAttempt);

/** Shows why a rung or a kernel's source is slow, from counts that need no GPU. */
export const explainKernel: typeof showExplanation = stoppable("explainKernel", {
  rungOrSource: text,
  options: options({ call: text, shape, gpu: textFor(gpuNamed), onBuilding: callback }),
}, showExplanation);

/** Shows a starter as a cell to copy, with its solution folded beneath. */
export const showStarter: typeof showWithSolution = stoppable(
  "showStarter",
  { rung: starterName },
  showWithSolution,
);

/** Sweeps the tile parameters of a rung or a kernel's source. Without a GPU it only compiles. */
export const tune: typeof showTuning = stoppable("tune", {
  rungOrSource: text,
  options: options({ sweep: text, shape, call: text }),
}, showTuning);
