/**
 * Where a notebook's figures come from: this GPU now, the user's earlier run on it, or the recorded
 * run. Each answer comes from one of them and says which.
 */
import { ToolError } from "../base/errors.ts";
import { PUBLISHED_DIR, runsDir } from "../base/paths.ts";
import { sameShape, type Shape, square } from "../base/shapes.ts";
import { stopSignal, throwIfStopped } from "../base/stop.ts";
import { benchJobs } from "../measure/bench/bench.ts";
import { profileKernels } from "../measure/profile/collect.ts";
import { planJobs } from "../measure/verify/plan.ts";
import { type Gpu, selectGpu, whyNoGpu } from "../native/device.ts";
import { listKernels } from "../native/registry.ts";
import { plain } from "../present/markdown.ts";
import { type Profile, readResults, type Row, sourcesDigest } from "../results/mod.ts";
import { covers, type Query, readRun, runsIn, select, type StoredRun } from "../results/stored.ts";
import { withGpuLock } from "./gpu_lock.ts";

/** The problem that the course follows. */
export const SHAPE: Shape = square(4096);

/** A slow kernel gets fewer timed runs, to fit in about this long. */
const SECONDS_PER_KERNEL = 1;

export interface Found<Item> {
  items: Item[];
  origin: "live" | "earlier" | "recorded";
  /** One sentence of Markdown that says where they are from. */
  note: string;
}

type Stamped = Pick<Row, "gpu" | "date" | "sources">;

const NOTHING = "There is nothing to show here: the recorded run does not have this measurement.";

function found<Item extends Stamped>(
  origin: Found<Item>["origin"],
  items: Item[],
  why = "",
): Found<Item> {
  if (items.length === 0) return { items, origin, note: `${NOTHING} ${why}`.trim() };
  const [{ gpu, date, sources }] = items;
  const where = `${plain(gpu)}, ${plain(date.slice(0, 10))}`;
  const note = {
    live: `Measured as this notebook ran: ${where}.`,
    earlier: `From an earlier run of the same sources on this model of GPU: ${where}.`,
    recorded: `**Recorded**, not measured here: ${where}.` +
      (sources === sourcesDigest() ? "" : " The kernel sources have changed since."),
  }[origin];
  return { items, origin, note: `${note} ${why}`.trim() };
}

function whyNotLive(rung?: string): string | undefined {
  if (Deno.env.get("SGEMM_RECORDED")) return "recorded results were asked for";
  return whyNoGpu() ?? listKernels().find(({ name }) => name === rung)?.unavailable ?? undefined;
}

export class Evidence {
  /** Why nothing is measured here, or undefined when there is a GPU to measure on. */
  readonly whyRecorded: string | undefined;
  readonly #namedRun = Deno.env.get("SGEMM_RUN");
  readonly #measured = new Map<string, Found<Row>>();
  readonly #profiled = new Map<string, Profile>();
  #gpu?: Gpu;
  #own?: StoredRun[];
  #recorded?: StoredRun;
  #whyNoProfiler?: string;

  /** A GPU that cannot run `rung` counts as no GPU. */
  constructor(rung?: string) {
    if (this.#namedRun) readResults(this.#namedRun);
    this.whyRecorded = whyNotLive(rung);
  }

  /** There is a GPU, but ncu has turned out to be of no use on it. */
  get lacksProfiler(): boolean {
    return this.#whyNoProfiler !== undefined;
  }

  /** Undefined when `whyRecorded` is not. */
  async gpu(): Promise<Gpu | undefined> {
    if (this.whyRecorded) return undefined;
    return this.#gpu ??= await withGpuLock(() => Promise.resolve(selectGpu()));
  }

  /** The published run. With no GPU, the one that SGEMM_RUN names takes its place. */
  get recorded(): StoredRun {
    return this.#recorded ??= readRun(this.whyRecorded && this.#namedRun || PUBLISHED_DIR);
  }

  /** The user's runs of today's sources on this GPU, newest first. */
  #ownRuns(gpu: Gpu): StoredRun[] {
    const digest = sourcesDigest();
    const current = (item: Stamped) => item.gpu === gpu.name && item.sources === digest;
    return this.#own ??= [...this.#namedRun ? [readRun(this.#namedRun)] : runsIn(runsDir())].map((
      { rows, profiles },
    ) => ({ rows: rows.filter(current), profiles: profiles.filter(current) }));
  }

  recordedRows(query: Query): Found<Row> {
    return found("recorded", select(this.recorded.rows, query));
  }

  /** Timings taken now, if there is a GPU. Asking again gives the same rows. */
  async measure(query: Query, ceilings = false): Promise<Found<Row>> {
    const gpu = await this.gpu();
    if (!gpu) return this.recordedRows(query);
    const key = JSON.stringify([query, ceilings]);
    if (!this.#measured.has(key)) {
      const rows = await withGpuLock(() => {
        const jobs = planJobs(query, [], gpu).map((job) => ({
          ...job,
          suite: sameShape(job.shape, SHAPE) && job.inputs === "uniform" ? "default" : job.suite,
          secondsPerKernel: SECONDS_PER_KERNEL,
        }));
        return benchJobs(gpu, jobs, { ceilings, signal: stopSignal() });
      });
      throwIfStopped();
      this.#measured.set(key, found("live", rows));
    }
    return this.#measured.get(key)!;
  }

  /** Timings with ceilings: from the user's latest run that has them all, or else taken now. */
  async survey(query: Query): Promise<Found<Row>> {
    const gpu = await this.gpu();
    const earlier = (gpu ? this.#ownRuns(gpu) : []).map(({ rows }) => select(rows, query))
      .find((rows) => covers(rows, query) && rows[0].ceilingCopyGbps !== undefined);
    return earlier ? found("earlier", earlier) : await this.measure(query, true);
  }

  /** A whole suite, which takes too long to measure in a notebook. */
  async suite(name: string): Promise<Found<Row>> {
    const gpu = await this.gpu();
    const rowsOf = ({ rows }: StoredRun) => rows.filter(({ suite }) => suite === name);
    const earlier = (gpu ? this.#ownRuns(gpu) : []).map(rowsOf).find((rows) => rows.length);
    if (earlier) return found("earlier", earlier);
    const hint = gpu && `\`deno task bench --suite ${name}\` measures it on this GPU.`;
    return found("recorded", rowsOf(this.recorded), hint);
  }

  /** Counters for `needed`, and for those of `welcome` that take no more profiling. */
  async profiles(needed: string[], welcome: string[] = []): Promise<Found<Profile>> {
    const pick = (profiles: Profile[]) =>
      [...new Set([...needed, ...welcome])].flatMap((kernel) =>
        profiles.find((p) => p.kernel === kernel && p.shape && sameShape(p.shape, SHAPE)) ?? []
      );
    const gpu = await this.gpu();
    if (gpu) {
      const earlier = pick(this.#ownRuns(gpu).flatMap(({ profiles }) => profiles));
      const runnable = listKernels().filter((k) => needed.includes(k.name) && !k.unavailable)
        .map(({ name }) => name);
      if (runnable.every((kernel) => earlier.some((profile) => profile.kernel === kernel))) {
        return found("earlier", earlier);
      }
      await this.#profileNow(runnable.filter((kernel) => !this.#profiled.has(kernel)), gpu);
      if (!this.#whyNoProfiler) return found("live", pick([...this.#profiled.values()]));
    }
    return found("recorded", pick(this.recorded.profiles), this.#whyNoProfiler);
  }

  async #profileNow(kernels: string[], { index: device }: Gpu): Promise<void> {
    if (kernels.length === 0 || this.#whyNoProfiler) return;
    try {
      const run = await withGpuLock(() => profileKernels({ kernels, shape: SHAPE, device }));
      for (const profile of run.profiles) this.#profiled.set(profile.kernel, profile);
      if (run.failed.length) throw new ToolError(run.failed[0].reason);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      this.#whyNoProfiler = `ncu could not be used: ${plain(error.message)}`;
    }
  }
}
