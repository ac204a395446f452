/** What any notebook can show about the ladder as a whole. */
import { InvalidArgumentError } from "../base/errors.ts";
import { oneOf } from "../base/names.ts";
import { type Call, distinctShapes, formatShape, type Shape, toCall } from "../base/shapes.ts";
import { CALLS } from "../measure/verify/calls.ts";
import { HALVES } from "../measure/verify/halves.ts";
import { familyNames } from "../native/registry.ts";
import { baselineOf, rungNames } from "../native/rungs.ts";
import { limitsChart, limitsDescription, nearestLimit } from "../present/limits.ts";
import { paragraphs, plain } from "../present/markdown.ts";
import * as plots from "../present/plots/mod.ts";
import { rooflinePoints } from "../present/plots/roofline.ts";
import {
  type Derived,
  isTimed,
  type MetricKey,
  type Profile,
  type Row,
  withDerived,
} from "../results/mod.ts";
import type { Query } from "../results/stored.ts";
import { checked } from "./cell.ts";
import * as checks from "./checks.ts";
import { showInPlaceOfNcu } from "./counts.ts";
import { markdown, picture, plot } from "./display.ts";
import { Evidence, type Found, SHAPE } from "./evidence.ts";
import { missingProfiles, missingRows } from "./gaps.ts";
import { halvesTable, NO_HALVES } from "./halves.ts";
import { benchTable, metricsTable, untimedList } from "./tables.ts";

export interface Selection {
  kernels?: string[];
  /** Such as 512, "128x128x65536" or "512x512x64 NT batch 96". The default is 4096³. */
  shapes?: (Call | number | string)[];
  /** Input families. The default is uniform(−1, 1). */
  inputs?: string[];
}

/** Figures for sums and sentences. One that was not measured is NaN, which shows as a dash. */
export interface Result {
  tflops: number;
  ms: number;
  /** Over the parent rung. */
  speedup: number;
  /** cuBLAS of the same class, and the speed-up over it. */
  baseline?: "cublas" | "cublas_tf32";
  overBaseline: number;
  error: number;
  baselineError: number;
  /** The share of the work that was redone in plain FP32, from 0 to 1. */
  recomputed: number;
  smClockMhz: number;
}

/** Measured on the device. NaN where it was not. */
export interface Ceilings {
  copyGbps: number;
  ffmaTflops: number;
  tf32Tflops: number;
  fp16Tflops: number;
}

function resultOf(row: Partial<Row & Derived> = {}): Result {
  return {
    tflops: (row.gflops ?? NaN) / 1000,
    ms: row.medianMs ?? NaN,
    speedup: row.speedupOverParent ?? NaN,
    baseline: row.class && baselineOf(row.class),
    overBaseline: (row.percentOfBaseline ?? NaN) / 100,
    error: row.error ?? NaN,
    baselineError: row.baselineError ?? NaN,
    recomputed: row.recomputed ?? NaN,
    smClockMhz: row.smClockMinMhz ?? NaN,
  };
}

export class Course {
  /** The problem that is measured unless a cell asks for another. */
  readonly shape: Shape = SHAPE;
  protected readonly evidence: Evidence;
  /** The rung that plots highlight. */
  protected readonly focus?: string;

  constructor(focus?: string) {
    this.focus = focus && oneOf("rung", focus, rungNames());
    this.evidence = new Evidence(this.focus);
  }

  /** The kernels that plots cover: the rungs up to the focus. */
  protected get climbed(): string[] {
    const { focus } = this;
    const rungs = rungNames();
    return [...focus ? rungs.filter((name) => name <= focus) : [...rungs, "auto"], "cublas"];
  }

  /** The kernels that are measured afresh unless a cell names others. */
  protected get subjects(): string[] {
    return ["cublas", "cublas_tf32"];
  }

  protected query({ kernels = this.subjects, shapes, inputs = ["uniform"] }: Selection): Query {
    return {
      kernels,
      shapes: shapes ? distinctShapes(shapes.map(toCall)) : [SHAPE],
      inputs: inputs.includes("all") ? familyNames() : inputs,
    };
  }

  /** Says whether this notebook measures or shows recorded results, and why. */
  async announce(): Promise<void> {
    const { whyRecorded, recorded } = this.evidence;
    const gpu = await this.evidence.gpu();
    if (gpu) {
      return markdown(
        `> These outputs come from a run on **${plain(gpu.name)}** (compute capability ` +
          `${(gpu.computeCapability / 10).toFixed(1)}, ${gpu.smCount} SMs).`,
      );
    }
    const [first] = recorded.rows;
    await markdown(
      `> **Nothing is timed in this notebook:** ${plain(whyRecorded!)}. ` +
        (first
          ? `Times and counters were **recorded** on ${plain(first.gpu)}.`
          : "No run has been published in `results/` either, so times and counters are absent."),
    );
  }

  #styled(origin: Found<unknown>["origin"]): plots.FigureOptions {
    return { recorded: origin === "recorded", highlight: this.focus };
  }

  /** Plots `found`, or says why there is nothing to plot. */
  protected async show<Item>(
    found: Found<Item>,
    draw: (items: Item[], options: plots.FigureOptions) => plots.Figure,
  ): Promise<void> {
    if (found.items.length) await plot(draw(found.items, this.#styled(found.origin)));
    await markdown(found.note);
  }

  protected async measure(selection: Selection): Promise<Found<Row>> {
    const query = this.query(selection);
    const found = await this.evidence.measure(query);
    if (found.origin !== "recorded") return found;
    const gaps = missingRows(query, found.items, this.evidence.recorded.rows);
    return { ...found, note: paragraphs(found.note, ...gaps) };
  }

  async #profiles(kernels: string[], welcome?: string[]): Promise<Found<Profile>> {
    const found = await this.evidence.profiles(kernels, welcome);
    return { ...found, note: paragraphs(found.note, ...missingProfiles(kernels, found.items)) };
  }

  /** Verifies, times and tabulates. A kernel that fails verification has no time. */
  async bench(selection: Selection = {}): Promise<void> {
    const { items, note } = await this.measure(selection);
    await markdown(items.length > 0 && benchTable(items), note);
  }

  /** The figures of one line of the table that `bench(selection)` shows: the first for `kernel`. */
  async result(kernel: string, selection: Selection = {}): Promise<Result> {
    const { items } = await this.measure(selection);
    return resultOf(withDerived(items).find((row) => row.kernel === kernel));
  }

  protected survey(): Promise<Found<Row>> {
    return this.evidence.survey(this.query({ kernels: this.climbed }));
  }

  /** The figures that `ladder` plots, for any kernel in it. */
  async standings(): Promise<(kernel: string) => Result> {
    const rows = withDerived((await this.survey()).items);
    return checked(
      "standings",
      { kernel: checks.kernel },
      (kernel) => resultOf(rows.find((row) => row.kernel === kernel)),
    );
  }

  async ceilings(): Promise<Ceilings> {
    const [row] = (await this.survey()).items;
    return {
      copyGbps: row?.ceilingCopyGbps ?? NaN,
      ffmaTflops: (row?.ceilingFfmaGflops ?? NaN) / 1000,
      tf32Tflops: (row?.ceilingTf32Gflops ?? NaN) / 1000,
      fp16Tflops: (row?.ceilingFp16Gflops ?? NaN) / 1000,
    };
  }

  async ladder(): Promise<void> {
    const { focus } = this;
    await this.show(
      await this.survey(),
      (rows, options) =>
        focus && rows.some((row) => row.kernel === focus)
          ? plots.ladderFigure(rows, focus, options)
          : plots.heroFigure(rows, options),
    );
  }

  /** Speed against error. */
  async errors(): Promise<void> {
    await this.show(await this.survey(), plots.errorFigure);
  }

  /** Every timed call of `bench(selection)`, in a plot for each problem. */
  async samples(selection: Selection = {}): Promise<void> {
    const { items, origin, note } = await this.measure(selection);
    const problems = Map.groupBy(
      items.filter(isTimed),
      (row) => `${formatShape(row)} ${row.inputs}`,
    );
    for (const rows of problems.values()) {
      await plot(plots.samplesFigure(rows, this.#styled(origin)));
    }
    await markdown(untimedList(items), note);
  }

  /** Speed against size, for the kernels of the `sweep` suite. */
  async sizes(): Promise<void> {
    await this.show(await this.evidence.suite("sweep"), plots.sizeFigure);
  }

  /** What each change gained, for the rungs that make two. A lesson shows only its own. */
  async halves(): Promise<void> {
    const halves = HALVES.filter(({ rung }) => rung === (this.focus ?? rung));
    if (halves.length === 0) throw new InvalidArgumentError(`${this.focus} has no measured half`);
    const { items, note } = await this.evidence.suite("halves");
    if (items.length === 0) return markdown(NO_HALVES);
    await markdown(...halves.map((half) => halvesTable(half, items)), note);
  }

  /** `auto` against cuBLAS on each shape of a suite. */
  async autoSuite(suite: string = "auto"): Promise<void> {
    const name = oneOf("suite", suite, ["auto", ...Object.keys(CALLS)]);
    await this.show(await this.evidence.suite(name), plots.suiteFigure);
  }

  /** Has `kernels`, and every other kernel of the ladder so far that is already profiled. */
  async roofline(kernels: string[] = this.subjects): Promise<void> {
    const profiles = await this.#profiles(kernels, this.climbed);
    // Recorded bytes go with recorded times, even where this GPU's times are at hand.
    const times = profiles.origin === "recorded"
      ? this.evidence.recordedRows(this.query({ kernels: this.climbed }))
      : await this.survey();
    if (rooflinePoints(times.items, profiles.items).length === 0) {
      return markdown("A roofline needs times, ceilings and ncu's byte counts.", profiles.note);
    }
    const note = profiles.note.startsWith(times.note)
      ? profiles.note
      : `Times: ${times.note} Bytes: ${profiles.note}`;
    await this.show(
      { ...times, note },
      (rows, options) => plots.rooflineFigure(rows, profiles.items, options),
    );
  }

  /** A table of ncu metrics with a column for each kernel. The first key is set in bold. */
  async counters(kernels: string[], ...keys: MetricKey[]): Promise<void> {
    const { items, origin, note } = await this.#profiles(kernels);
    await markdown(items.length > 0 && metricsTable(items, keys), note);
    if (origin === "recorded" && this.evidence.lacksProfiler) await showInPlaceOfNcu(kernels);
  }

  /** One ncu metric of one kernel, or NaN. */
  async metric(kernel: string, key: MetricKey): Promise<number> {
    const { items } = await this.evidence.profiles([kernel]);
    return items.at(0)?.metrics[key] ?? NaN;
  }

  /** How near each of `kernels` is to each limit, and which is nearest for the last of them. */
  async limits(kernels: string[] = this.subjects): Promise<void> {
    const { items, origin, note } = await this.#profiles(kernels);
    if (items.length === 0) return markdown(note);
    await picture(limitsDescription(items), limitsChart(items, origin === "recorded"));
    await markdown(nearestLimit(items.at(-1)!), note);
  }

  /** Why warps wait. */
  async stalls(kernels: string[] = this.subjects): Promise<void> {
    await this.show(await this.#profiles(kernels), plots.stallsFigure);
  }
}
