// The GPU's part of an attempt: it confirms the verdict, times the kernel, and explains a late failure.
import { UnsupportedError } from "../base/errors.ts";
import { sameShape, type Shape, shapeLabel } from "../base/shapes.ts";
import { explainStop } from "../emulate/faults.ts";
import type { Machine } from "../emulate/machine.ts";
import type { Row } from "../results/mod.ts";
import { autopsy, type Guest, measure, secondsToMeasure } from "./gpu.ts";
import type { Finding } from "./judge/causes.ts";
import type { ErrorMap } from "./judge/error_map.ts";
import { type Brief, type Failure, judge, type Verdict } from "./judge/judge.ts";
import { isAbove } from "./judge/levels.ts";
import { BEYOND_PEAK, TIMED_ALONE } from "./timer_audit.ts";

/** Short enough that a whole attempt takes a few seconds. `bench` is the careful measurement. */
const QUICK = { secondsPerKernel: 0.05, timing: { pauseMs: 10 } };
const CAREFUL = { secondsPerKernel: 1, timing: { ceilings: true } };
const LADDER_SECONDS = 10;

export interface Timing {
  guest: Guest;
  /** The rungs to time beside it. */
  ladder: string[];
  /** What `timeAhead` measured of them. */
  ahead: Row[];
  careful?: boolean;
  shape: Shape;
  brief: Brief;
  seconds: number;
}

export type Timed = { rows: Row[]; note?: string } | { failure: Failure };

/** Times the ladder while the kernel is compiled and emulated. `time` makes up for what fails here. */
export async function timeAhead(machine: Machine, ladder: string[], shape: Shape): Promise<Row[]> {
  if (ladder.length === 0) return [];
  const asked = { kernels: ladder, shapes: [shape], baseline: true, ...QUICK };
  const timed = await measure(machine, asked, LADDER_SECONDS + secondsToMeasure(shape))
    .catch(() => undefined);
  return timed?.kind === "done" ? timed.rows : [];
}

/** The GPU repeats the levels that the emulator passed, and takes over from one that it could not run. */
export async function confirm(
  machine: Machine,
  brief: Brief,
  emulated: Verdict,
  notes: string[],
): Promise<Verdict> {
  const { failure } = emulated;
  if (failure?.cause === "unchecked") {
    notes.push(
      `Only the GPU checked it, and a GPU can miss a race or a stray read: ${failure.evidence}.`,
    );
  }
  const stop = failure?.cause === "unchecked" ? undefined : failure?.level;
  const levels = brief.levels.filter((level) => !stop || isAbove(stop, level));
  const verdict = await judge(machine, { ...brief, levels });
  // What failed may have left its process in any state.
  if (verdict.failure) await machine[Symbol.asyncDispose]();
  return {
    ...verdict,
    failure: verdict.failure ?? (stop && failure),
    varies: verdict.varies || emulated.varies,
  };
}

async function explainLateFailure(
  machine: Machine,
  { guest, shape, brief }: Timing,
  reason: string,
  seconds: number,
): Promise<Finding & { map?: ErrorMap }> {
  const evidence = `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  if (reason.includes(BEYOND_PEAK)) return { cause: "beyond-peak", evidence };
  const found = await autopsy(machine, { ...shape, blank: guest.blank }, seconds);
  if (found.kind !== "done") return { cause: "fault", evidence };
  const again = (await judge(machine, brief)).failure;
  const cause = !found.guardsIntact
    ? "write-out-of-bounds"
    : !found.inputsIntact
    ? "alters-inputs"
    : again && again.cause !== "race"
    ? "first-calls-only"
    : found.repeats && found.map
    ? "unknown"
    : "race";
  return { cause, evidence, map: found.map };
}

export async function time(machine: Machine, timing: Timing): Promise<Timed> {
  const { guest, ladder, shape, brief: { source } } = timing;
  const seconds = timing.seconds + secondsToMeasure(shape) + (timing.careful ? LADDER_SECONDS : 0);
  const ahead = timing.ahead.filter((row) => sameShape(row, shape));
  const kernels = [...ahead.length ? [] : ladder, guest.kernel.name];
  const timed = await measure(machine, {
    guest,
    kernels,
    shapes: [shape],
    baseline: true,
    ...timing.careful ? CAREFUL : QUICK,
  }, seconds);
  const failed = (finding: Finding): Timed => ({
    failure: { ...finding, problem: `${shapeLabel(shape)} (timed)`, level: "squares" },
  });
  if (timed.kind === "refused") throw new UnsupportedError(timed.reason);
  if (timed.kind !== "done") return failed(explainStop(timed, source.fileName));
  const yours = timed.rows.find(({ kernel }) => kernel === guest.kernel.name)!;
  yours.parent = source.imitates ?? "";
  if (yours.status === "unsupported") return { rows: [], note: `Not timed: ${yours.reason}.` };
  if (yours.status !== "ok") {
    return failed(await explainLateFailure(machine, timing, yours.reason, seconds));
  }
  const note =
    "A call alone took longer than calls in a row, as it does with another stream or a kept " +
    "answer. This time is of calls alone, on new inputs, until the whole GPU was idle.";
  // cuBLAS has been timed again, right beside the kernel.
  const all = [
    ...ahead.map((row) => ({ ...row, run: yours.run, date: yours.date })),
    ...timed.rows,
  ];
  const rows = [...new Map(all.map((row) => [row.kernel, row])).values()];
  return { rows, note: yours.throttle.includes(TIMED_ALONE) ? note : undefined };
}
