// Settles what the source leaves open, by running one candidate on small problems.
import { sameShape, type Shape, square } from "../../base/shapes.ts";
import { encodeBinding } from "../../emulate/binding/adapter.ts";
import { type Binding, type Candidate, formatCall } from "../../emulate/binding/candidate.ts";
import type { GridSlots } from "../../emulate/binding/from_kernel.ts";
import type { Target } from "../../emulate/binding/targets.ts";
import { type SizeName, takes } from "../../emulate/call.ts";
import type { Emulator } from "../../emulate/emulator.ts";
import { explainStop } from "../../emulate/faults.ts";
import type { Outcome } from "../../emulate/machine.ts";
import { makeProblem } from "../../emulate/problem.ts";
import { trace } from "../../emulate/trace.ts";
import { squareOnly } from "../judge/levels.ts";
import { Shapes } from "../judge/probes.ts";
import { SURVEY_SHAPE, tilingOf, toSquareTiling } from "../judge/tiling.ts";
import { findBestReading, LAYOUTS } from "./layouts.ts";
import { isConsistent, listFixedShapes, listMatrixOrders, listSizeOrders } from "./orders.ts";

export interface Probed {
  binding: Binding;
  /**
   * "passed" on at least one shape; "partial" if part of C is right; "ambiguous" if it passes only
   * under a convention that may as well be a mistake; "unrun" if its kernel did not or cannot run.
   */
  result: "passed" | "partial" | "failed" | "ambiguous" | "unrun";
  shape: Shape;
  /** The source takes no other shape. */
  isShapeFixed?: boolean;
  /** No order of its sizes gave the product, and not every order was tried. */
  isOrderInDoubt?: boolean;
  /** It launched a kernel, and ended without a fault. */
  hasReturned?: boolean;
  /** The fraction of C that is right. */
  agreement: number;
  /** For "ambiguous": the binding under which it passes. */
  alternative?: Binding;
}

const PROBE_SECONDS = 3;
/** All the orders of four sizes. */
const MAX_ORDER_COUNT = 36;
/** No further probe of a candidate starts after this. */
const MAX_CANDIDATE_SECONDS = 20;
/** For code that takes no size and has no constant for one. */
const UNNAMED_SIDES = [16, 32, 64, 128, 256];
/** Chance explains up to a tenth of C when the inputs are ±1. */
const MIN_AGREEMENT = 0.15;
/** What C starts as. Every element type holds it and its sum with a product. */
const INITIAL_VALUE = 64;
/** The multiply-adds of the largest fixed size that is run. */
const MAX_FIXED_WORK = 2 ** 30;
const MULTIPLY_ADDS_PER_SECOND = 2 ** 24;

const getWork = ({ m, n, k }: Shape): number => m * n * k;

/** The time limit for one call. A fixed size can be far larger than the judge's own problems. */
export const getTimeoutSeconds = (shape: Shape, minSeconds: number): number =>
  Math.max(minSeconds, Math.ceil(getWork(shape) / MULTIPLY_ADDS_PER_SECOND));

/** Undefined for a call that finished or was refused. */
const getStopCause = (outcome: Outcome<object>) =>
  outcome.kind === "done" || outcome.kind === "refused"
    ? undefined
    : explainStop(outcome, "").cause;

export class Prober {
  readonly #emulator: Emulator;
  readonly #target: Target;
  readonly #candidate: Candidate;
  readonly #index: number;
  readonly #maxInteger: number;
  readonly #deadline = performance.now() + 1000 * MAX_CANDIDATE_SECONDS;
  #hasTimedOut = false;

  /** `index` is the candidate's case in the adapter. */
  constructor(
    emulator: Emulator,
    target: Target,
    candidate: Candidate,
    index: number,
    maxInteger: number,
  ) {
    [this.#emulator, this.#target, this.#candidate] = [emulator, target, candidate];
    [this.#index, this.#maxInteger] = [index, maxInteger];
  }

  #startMachine(binding: Binding, seconds: number) {
    return this.#emulator(seconds, undefined, encodeBinding(this.#index, this.#candidate, binding));
  }

  async #survey(binding: Binding) {
    await using machine = this.#startMachine(binding, PROBE_SECONDS);
    const outcome = await trace(machine, SURVEY_SHAPE, 1);
    this.#hasTimedOut ||= getStopCause(outcome) === "endless";
    return outcome.kind === "done" ? outcome.launches ?? [] : [];
  }

  /** One call. With `isAdaptive`, a result that shows another address space or layout is followed up. */
  async #run(binding: Binding, shape: Shape, isAdaptive = false): Promise<Probed> {
    const problem = makeProblem(
      { ...shape, inputs: "integers", blank: INITIAL_VALUE },
      this.#maxInteger,
    );
    const machine = this.#startMachine(binding, getTimeoutSeconds(shape, PROBE_SECONDS));
    const outcome = await machine.run(problem, "fp32").finally(() =>
      machine[Symbol.asyncDispose]()
    );
    const failed: Probed = { binding, shape, result: "failed", agreement: 0 };
    if (outcome.kind === "refused") return failed;
    if (outcome.kind !== "done") {
      const cause = getStopCause(outcome);
      this.#hasTimedOut ||= cause === "endless";
      if (cause === "unchecked") return { ...failed, result: "unrun" };
      const isOnHost = isAdaptive && cause === "host-touches-device" && !binding.usesHostPointers;
      const onHost = isOnHost &&
        await this.#run({ ...binding, usesHostPointers: true }, shape, true);
      return onHost && (onHost.hasReturned || onHost.result === "unrun") ? onHost : failed;
    }
    const { kernelNames = [] } = outcome;
    if (!kernelNames.length) return failed;
    // Host code that writes to its inputs makes its own problem.
    if (binding.usesHostPointers && outcome.alteredInputs.length) {
      return { ...failed, result: "unrun" };
    }
    failed.hasReturned = true;
    const { kernels } = this.#target;
    if (kernels.length && !kernels.some(({ name }) => kernelNames.includes(name))) {
      return { ...failed, result: "unrun" };
    }
    if (outcome.passed) return { ...failed, result: "passed", agreement: 1 };
    const { isTransposed, isAccumulated, agreement } = findBestReading(problem, outcome);
    if (agreement < MIN_AGREEMENT) return failed;
    const partial: Probed = { ...failed, result: "partial", agreement };
    const isColumnMajor = binding.isColumnMajor.map((each, index) => each !== isTransposed[index]);
    const zeroesOutput = isAccumulated && this.#canZeroOutput(binding);
    if (!isAdaptive || !zeroesOutput && !isTransposed.includes(true)) return partial;
    const adapted = await this.#run({ ...binding, isColumnMajor, zeroesOutput }, shape);
    return this.#acceptAdaptation(adapted, partial);
  }

  #isOutputInitialized({ matrices }: Binding): boolean | undefined {
    return this.#candidate.isInitialized?.[matrices.indexOf("C")];
  }

  /** Not if the author's own code calls it on a C that nothing has filled. */
  #canZeroOutput(binding: Binding): boolean {
    const call = { statement: formatCall(this.#candidate, binding) };
    return !(["beta", "ldc", "stream"] as const).some((each) => takes(call, each)) &&
      this.#isOutputInitialized(binding) !== false;
  }

  /**
   * One transposed operand, or a sum that starts from C, is as often a mistake as a convention. The
   * first needs a name that shows it, and the second a caller that fills C.
   */
  #acceptAdaptation(adapted: Probed, original: Probed): Probed {
    const { hasLayoutHint, isDocumentedForm } = this.#target;
    const { isColumnMajor, zeroesOutput } = adapted.binding;
    // Row-major A and column-major B is the layout that 16-bit tensor cores load.
    const isNative = /half|bfloat/.test(this.#candidate.matrices[0].element) &&
      isColumnMajor.join() === LAYOUTS[2].join();
    const isLayoutMeant = new Set(isColumnMajor).size === 1 || hasLayoutHint || isNative;
    if (isLayoutMeant && (!zeroesOutput || this.#isOutputInitialized(adapted.binding))) {
      return adapted;
    }
    const isAmbiguous = adapted.result === "passed" && !isDocumentedForm;
    return isAmbiguous
      ? { ...original, result: "ambiguous", alternative: adapted.binding }
      : original;
  }

  /** The first of `attempts` that settles anything, or else the nearest to right. */
  async #findFirst(
    attempts: AsyncIterable<[Binding, Shape]>,
    isAdaptive: boolean,
  ): Promise<Probed | undefined> {
    let best: Probed | undefined;
    for await (const [binding, shape] of attempts) {
      const probed = await this.#run(binding, shape, isAdaptive);
      if (["passed", "ambiguous"].includes(probed.result)) return probed;
      if (probed.result === "unrun" && !best?.agreement) return probed;
      if (!best || probed.agreement > best.agreement) best = probed;
      if (this.#hasTimedOut || performance.now() > this.#deadline) break;
    }
    return best;
  }

  /** For a guess, each block with the grids that its first block's footprint suggests. */
  async *#listGeometries(binding: Binding, shape?: Shape): AsyncGenerator<Binding> {
    const { geometry } = this.#candidate;
    if (!geometry) return yield binding;
    const withSlots = (grid: GridSlots<SizeName>, block: number[]) => ({
      ...binding,
      integers: [...binding.integers, ...grid, ...block],
    });
    for (const block of geometry.blocks) {
      await using machine = this.#startMachine(
        withSlots(["N", 2 ** 20, "M", 2 ** 20], block),
        PROBE_SECONDS,
      );
      const single = await trace(machine, shape ?? SURVEY_SHAPE, 1);
      if (getStopCause(single) === "unchecked") {
        return yield withSlots(["N", block[0], "M", block[1]], block);
      }
      const { rows, cols } = single.launches?.at(0)?.footprint ?? {};
      if (single.kind !== "done" || single.finding?.certain || !rows || !cols) continue;
      yield withSlots(["N", cols, "M", rows], block);
      if (geometry.gridRank === 2 && rows !== cols) yield withSlots(["M", rows, "N", cols], block);
    }
  }

  async *#listSquareAttempts(bindings: Binding[]): AsyncGenerator<[Binding, Shape]> {
    if (this.#candidate.geometry) {
      for (const binding of bindings) {
        for await (const each of this.#listGeometries(binding)) {
          const [, xTile, , yTile] = each.integers.slice(-6) as GridSlots<SizeName>;
          yield [
            each,
            new Shapes(toSquareTiling({ m: xTile, n: yTile, k: 64, stepKnown: false })).cube,
          ];
        }
      }
      return;
    }
    const sides = [64, 128];
    for (const side of sides) yield* bindings.map((each): [Binding, Shape] => [each, square(side)]);
    for (const binding of bindings) {
      const { cube } = new Shapes(toSquareTiling(tilingOf(await this.#survey(binding))));
      if (!this.#hasTimedOut) yield [binding, sides.includes(cube.m) ? square(256) : cube];
    }
  }

  /** The size orders, and for a guess both orders of the grid's axes, on m, n and k all different. */
  async *#listOblongAttempts(
    { binding, shape: { m: side } }: Probed,
  ): AsyncGenerator<[Binding, Shape]> {
    const geometry = binding.integers.slice(this.#candidate.sizes.length);
    const [xSize, xTile, ySize, yTile, ...block] = geometry;
    const geometries = geometry.length ? [geometry, [ySize, yTile, xSize, xTile, ...block]] : [[]];
    const shape = { m: 3 * side, n: side, k: 2 * side };
    for (
      const order of listSizeOrders(this.#candidate, binding.matrices).slice(0, MAX_ORDER_COUNT)
    ) {
      for (const each of geometries) yield [{ ...binding, integers: [...order, ...each] }, shape];
    }
  }

  async *#listFixedAttempts(
    bindings: Binding[],
    shapes: Shape[],
  ): AsyncGenerator<[Binding, Shape]> {
    const orders = listSizeOrders(this.#candidate, bindings[0].matrices);
    for (const shape of shapes) {
      const integers = orders.find((order) => isConsistent(this.#candidate, order, shape));
      for (const binding of integers ? bindings : []) {
        const layouts = sameShape(shape, square(shape.m))
          ? [binding.isColumnMajor]
          : [binding.isColumnMajor, LAYOUTS[1]];
        for (const isColumnMajor of layouts) {
          for await (
            const each of this.#listGeometries(
              { ...binding, integers: integers!, isColumnMajor },
              shape,
            )
          ) {
            yield [each, shape];
          }
        }
      }
    }
  }

  /** The likeliest binding first, as a guess would print it. */
  #listInitialBindings(): Binding[] {
    const { isColumnMajor = LAYOUTS[0] } = this.#candidate;
    return listMatrixOrders(this.#candidate)
      .map((matrices) => ({
        matrices,
        integers: listSizeOrders(this.#candidate, matrices)[0],
        isColumnMajor,
        usesHostPointers: false,
        zeroesOutput: false,
      }));
  }

  /** Undefined if nothing could be run. */
  #probeFixed(bindings: Binding[]): Promise<Probed | undefined> {
    const { fixedSizes } = this.#candidate;
    const shapes = fixedSizes.length ? listFixedShapes(this.#candidate) : UNNAMED_SIDES.map(square);
    const runnable = shapes.filter((shape) => getWork(shape) <= MAX_FIXED_WORK);
    return this.#findFirst(
      this.#listFixedAttempts(bindings, runnable[0] === shapes[0] ? runnable : []),
      true,
    );
  }

  async probe(): Promise<Probed> {
    const bindings = this.#listInitialBindings();
    const { fixedSizes, geometry, sizes, takesSizes } = this.#candidate;
    const [block] = geometry?.blocks ?? [];
    const grid = block ? ["N", block[0], "M", block[1], ...block] as const : [];
    const binding = { ...bindings[0], integers: [...bindings[0].integers, ...grid] };
    const [shape = square(64)] = listFixedShapes(this.#candidate);
    const unprobed: Probed = { binding, shape, result: "failed", agreement: 0 };
    if (fixedSizes.length || !takesSizes) {
      const isTooLarge = getWork(shape) > MAX_FIXED_WORK;
      const fallback: Probed = isTooLarge ? { ...unprobed, result: "unrun" } : unprobed;
      return { ...await this.#probeFixed(bindings) ?? fallback, isShapeFixed: true };
    }
    const onSquare = await this.#findFirst(this.#listSquareAttempts(bindings), true) ?? unprobed;
    const call = { statement: formatCall(this.#candidate, onSquare.binding) };
    if (!onSquare.agreement || !sizes.length || squareOnly(call)) return onSquare;
    const best = { ...onSquare, binding: onSquare.alternative ?? onSquare.binding };
    const onOblong = await this.#findFirst(this.#listOblongAttempts(best), false);
    const isSearchComplete = performance.now() <= this.#deadline &&
      listSizeOrders(this.#candidate, best.binding.matrices).length <= MAX_ORDER_COUNT;
    const isOrderInDoubt = !isSearchComplete && onOblong?.agreement !== 1;
    if (!onOblong?.agreement) return { ...onSquare, isOrderInDoubt };
    return {
      ...onSquare,
      isOrderInDoubt,
      binding: { ...onSquare.binding, integers: onOblong.binding.integers },
      alternative: onSquare.alternative && onOblong.binding,
    };
  }
}
