/** What the notebook of one rung shows. */
import { SgemmError } from "../base/errors.ts";
import { parseShapes } from "../base/shapes.ts";
import { stopSignal } from "../base/stop.ts";
import { CPU_NOTICE, emulatedRungs } from "../emulate/emulate.ts";
import type { Check } from "../measure/verify/check.ts";
import { verify } from "../measure/verify/verify.ts";
import { whyNoGpu } from "../native/device.ts";
import { rungFacts } from "../native/rungs.ts";
import { type MetricKey, withDerived } from "../results/mod.ts";
import type { Quantity } from "../workbench/explain/quantities.ts";
import { readyEmulator, readyToFindGpu } from "./builds.ts";
import { checked } from "./cell.ts";
import { list, optional, text } from "./checks.ts";
import { constantIn } from "./constants.ts";
import { showBeforeAndAfter, showPrediction, type Space } from "./counts.ts";
import { Course, type Result, type Selection } from "./course.ts";
import { display, markdown } from "./display.ts";
import { showExercise } from "./exercise.ts";
import { withGpuLock } from "./gpu_lock.ts";
import { countInLoop, resourcesTable, sassListing, type SassOptions } from "./machine_code.ts";
import * as source from "./source.ts";
import { benchTable, checkTable, verdict } from "./tables.ts";

/** Whole tiles, ragged edges with aligned rows, and ragged edges with unaligned ones. */
const VERIFIED_SHAPES = parseShapes("1024, 260x388x644, 511x513x1025, 1");

const USUAL_METRICS: MetricKey[] = [
  "durationNs",
  "instructions",
  "dramThroughputPct",
  "l2ThroughputPct",
  "l1ThroughputPct",
  "fmaPipePct",
  "occupancyPct",
];

export interface SourceOptions extends source.Range {
  /** Relative to kernels/. By default the rung's files, and for an excerpt what they include too. */
  file?: string;
  /** By default, a long listing is folded. */
  fold?: boolean;
}

export class Lesson extends Course {
  readonly rung: string;
  /** Undefined for the first rung. */
  readonly parent: string | undefined;

  constructor(rung: string) {
    super(rung);
    this.rung = rung;
    this.parent = rungFacts(rung).parent ?? undefined;
  }

  protected override get subjects(): string[] {
    return this.parent ? [this.parent, this.rung] : [this.rung];
  }

  #requireParent(): string {
    if (this.parent) return this.parent;
    throw new SgemmError(`${this.rung} has no parent`);
  }

  /** Uniform inputs are within every rung's range, so a failure on them is a bug. */
  #requireRight(findings: Omit<Check, "on">[]): void {
    const wrong = findings.find(({ kernel, inputs, status }) =>
      kernel === this.rung && inputs === "uniform" && status === "failed"
    );
    if (wrong) throw new SgemmError(`${this.rung} is wrong: ${wrong.reason}`);
  }

  /** `constexpr` integers by name, from `file` or else from this rung and what it includes. */
  readonly constants: <Name extends string>(names: Name[], file?: string) => Record<Name, number> =
    checked("constants", { names: list(text), file: optional(text) }, (names, file) => {
      const files = source.withIncludes(file ? [file] : source.filesOf(this.rung));
      const code = files.map(source.readSource).join("\n");
      const values = names.map((name) => [name, constantIn(code, name)]);
      return Object.fromEntries(values);
    });

  async source({ file, fold, ...range }: SourceOptions = {}): Promise<void> {
    const files = file ? [file] : source.filesOf(this.rung);
    await markdown(
      range.from || range.to
        ? source.excerptListing(source.withIncludes(files), range, fold)
        : source.sourceListing(files, fold),
    );
  }

  async diff({ from, fold }: { from?: string; fold?: boolean } = {}): Promise<void> {
    const listing = source.diffListing(from ?? this.#requireParent(), this.rung, fold);
    await display({ "text/html": listing.html, "text/markdown": listing.markdown });
  }

  /** Holds the reader's `guess` against the emulator's count for this rung. NaN is no guess yet. */
  async predict(quantity: Quantity, guess: number): Promise<void> {
    await showPrediction(this.rung, quantity, guess);
  }

  /** Judges the reader's own version of this rung: its product, and then its technique. */
  async judge(source: string): Promise<void> {
    await showExercise(this.rung, source);
  }

  /** The emulator's counts, and one warp's loads from `space`, before and after. */
  async explain(space: Space = "global"): Promise<void> {
    await showBeforeAndAfter(this.subjects, space);
  }

  /** The parent's metrics, led by the one that shows what held it back. */
  async bottleneck(lead: MetricKey, ...others: MetricKey[]): Promise<void> {
    await this.counters([this.#requireParent()], lead, ...others);
  }

  /** Metrics before and after, led by the one that this rung is meant to move. */
  async metrics(lead: MetricKey, ...others: MetricKey[]): Promise<void> {
    await this.counters(this.subjects, ...new Set([lead, ...others, ...USUAL_METRICS]));
  }

  /** On the GPU, or else on the CPU emulator, or else as recorded. A wrong result is an error. */
  async verify(): Promise<void> {
    const kernels = [this.rung];
    await readyToFindGpu();
    const onGpu = await this.evidence.gpu() !== undefined;
    if (!onGpu && !(whyNoGpu() && emulatedRungs().includes(this.rung))) {
      const query = { kernels, shapes: [this.shape, ...VERIFIED_SHAPES], inputs: ["uniform"] };
      const { items, note } = this.evidence.recordedRows(query);
      const own = withDerived(items).filter((row) => row.kernel === this.rung);
      return markdown(own.length > 0 && checkTable(own), note);
    }
    if (!onGpu) await readyEmulator();
    const signal = stopSignal();
    const checks = onGpu
      ? await withGpuLock(() => verify({ kernels, shapes: VERIFIED_SHAPES, signal }))
      : await verify({ kernels, signal });
    const own = checks.filter((check) => check.kernel === this.rung);
    await markdown(
      checkTable(own),
      "The error is relative, in the Frobenius norm, against an FP64 product. " +
        "Each shape that passed also ran on small integers, and with α, β and padded rows." +
        (onGpu ? "" : ` ${CPU_NOTICE}`),
    );
    this.#requireRight(own);
  }

  /** The rung, its parent and cuBLAS side by side, with a verdict when there is one problem. */
  override async bench(selection: Selection = {}): Promise<void> {
    const { items, note, origin } = await this.measure(selection);
    const { shapes, inputs } = this.query(selection);
    if (items.length === 0) return markdown(note);
    const single = shapes.length * inputs.length === 1;
    const isOwn = items.some((row) => row.kernel === this.rung);
    await markdown(benchTable(items), single && isOwn && verdict(items, this.rung), note);
    if (origin === "live") this.#requireRight(items);
  }

  override result(kernel: string = this.rung, selection: Selection = {}): Promise<Result> {
    return super.result(kernel, selection);
  }

  /** Registers and spills of the parent's and this rung's kernels. */
  async resources(): Promise<void> {
    await markdown(await resourcesTable(this.subjects));
  }

  /** How many instructions of the compiled inner loop have a matching opcode, or NaN. */
  instructions(opcodes: RegExp, of: string = this.rung): Promise<number> {
    return countInLoop(of, opcodes);
  }

  /** The compiled inner loop: its mix of instructions, then the instructions themselves. */
  async sass({ of = this.rung, ...options }: SassOptions & { of?: string } = {}): Promise<void> {
    await markdown(await sassListing(of, options));
  }
}
