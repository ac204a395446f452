// Why a kernel is slow, from counts made on the emulator.
import { InvalidArgumentError, NoGpuError, SgemmError } from "../../base/errors.ts";
import { scratchDir } from "../../base/scratch.ts";
import { type Shape, shapeLabel, square, toShape } from "../../base/shapes.ts";
import { machineWidths } from "../../emulate/compile.ts";
import { CompileError, formatDiagnostic } from "../../emulate/diagnostics.ts";
import { explainSeen, explainStop } from "../../emulate/faults.ts";
import { ASSUMED_GPU, gpuNamed } from "../../emulate/gpus.ts";
import type { Source } from "../../emulate/source.ts";
import { trace } from "../../emulate/trace.ts";
import { bindKernels } from "../binding/bind.ts";
import { squareOnly } from "../judge/levels.ts";
import { count, type Counts } from "./counts.ts";
import { mendFirst, type Shortfall } from "./shortfalls.ts";

export interface ExplainOptions {
  /** 256³ by default. */
  shape?: Shape | number | string;
  /** The GPU to compile for and to take limits from, such as "T4". An H100 by default. */
  gpu?: string;
  /** Called before the emulator is built, which happens once. */
  onBuilding?: () => void;
}

export interface Explanation extends Counts {
  file: string;
  /** How an ordinary file was called. */
  call?: string;
  gpu: string;
  mend: Shortfall;
  notes: string[];
}

export const EXPLAINED_SHAPE: Shape = square(256);
/** Every block runs up to this many multiply-adds, and beyond it only a few. */
const [MOST_WORK, SAMPLED_BLOCKS] = [2 ** 27, 4];
const MOST_ELEMENTS = 2 ** 28;
const SECONDS = 60;

function checkShape({ m, n, k }: Shape, source: Source): void {
  if (Math.max(m * n, m * k, k * n) > MOST_ELEMENTS) {
    throw new InvalidArgumentError("a matrix may have at most 16384×16384 elements here");
  }
  if (squareOnly(source.call) && (m !== n || n !== k)) {
    throw new InvalidArgumentError(
      "the call does not take all of M, N and K, so they must be equal",
    );
  }
}

/** Counts one call of C := AB. It does not check the result. */
export async function explain(source: Source, options: ExplainOptions = {}): Promise<Explanation> {
  const { fileName, text } = source;
  const gpu = options.gpu === undefined ? ASSUMED_GPU : gpuNamed(options.gpu);
  const requested = toShape(options.shape ?? EXPLAINED_SHAPE);
  checkShape(requested, source);
  using scratch = scratchDir();
  const kernels = await bindKernels(source, gpu, scratch.path, options).catch((error) => {
    if (!(error instanceof CompileError)) throw error;
    const why = formatDiagnostic(error.diagnostics[0], fileName, text);
    throw new SgemmError(`${fileName} does not compile for the ${gpu.name}:\n${why}`);
  });
  const bound = kernels.findLast(({ isUnbound }) => !isUnbound);
  if (!bound) throw new NoGpuError(`cannot count ${fileName}: ${kernels[0].notes.join(" ")}`);
  const { emulator, compiled, emulatedShape, source: { call } } = bound;
  const shape = emulatedShape ?? requested;
  checkShape(shape, bound.source);
  const widths = await machineWidths(compiled);
  await using machine = emulator(SECONDS, widths);
  const everyBlock = shape.m * shape.n * shape.k <= MOST_WORK;
  const outcome = await trace(
    machine,
    shape,
    everyBlock ? Number.MAX_SAFE_INTEGER : SAMPLED_BLOCKS,
  );

  const cannot = `cannot count ${fileName} at ${shapeLabel(shape)}`;
  if (outcome.kind === "refused") throw new InvalidArgumentError(`${cannot}: ${outcome.reason}`);
  if (outcome.kind !== "done") {
    const { cause, evidence } = explainStop(outcome, fileName);
    throw new (cause === "unchecked" ? NoGpuError : SgemmError)(`${cannot}: ${evidence}`);
  }
  const counts = outcome.launches?.length && count(outcome.launches, shape, gpu, fileName);
  if (!counts || !counts.lines.length) throw new SgemmError(`${cannot}: no kernel touched memory`);
  const others = kernels.filter((each) => each !== bound).map(({ name }) => name);
  const notes = [
    call && `It was called as\n// call: ${call.statement}`,
    ...bound.notes,
    others.length > 0 &&
    `These are the counts of ${bound.name}. --kernel chooses another: ${others.join(", ")}.`,
    outcome.finding?.certain &&
    `It is also wrong: ${explainSeen(outcome.finding, fileName).evidence}`,
    counts.sampled &&
    `${SAMPLED_BLOCKS} blocks of each launch ran, and the counts are scaled to the grid.`,
    !widths && "nvdisasm was not found, so accesses that ptxas merges are counted one by one.",
  ].filter((note) => typeof note === "string");
  return {
    file: fileName,
    call: call?.statement,
    gpu: gpu.name,
    ...counts,
    mend: mendFirst(counts),
    notes,
  };
}
