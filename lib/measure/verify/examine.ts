/**
 * The checks that a kernel must pass on one problem, on a GPU or the CPU emulator. `verify`
 * reports them, and `bench` makes them before it times anything.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { CudaError, OutOfMemoryError, UnsupportedError } from "../../base/errors.ts";
import { shapeLabel } from "../../base/shapes.ts";
import { baselineFaults, gpuResponds } from "../../native/device.ts";
import { type Judgement, Problem, type ProblemSpec } from "../../native/problem.ts";
import type { Kernel } from "../../native/registry.ts";
import { classicApplies, classicFailure } from "./classic.ts";
import type { Job } from "./plan.ts";

export type Examinee = Pick<Kernel, "name" | "precision" | "baseline" | "unavailable">;

export interface Subject {
  verify(kernel: string, options?: { compare?: boolean }): Judgement | Promise<Judgement>;
}

type VerdictOf<P extends Subject> = Awaited<ReturnType<P["verify"]>>;

/** Where kernels run. */
export interface Place<P extends Subject> {
  open(spec: ProblemSpec): P & Disposable;
  /** For each cuBLAS baseline, how its arithmetic differs from its name. */
  misnamed: Record<string, string | null>;
}

export const currentGpu = (blank?: number): Place<Problem> => ({
  open: (spec) => new Problem({ ...spec, blank }),
  misnamed: baselineFaults(),
});

export interface Rejection {
  status: "failed" | "unsupported";
  reason: string;
  /** What this GPU lacks for it, where the kernel itself has no objection. */
  limit?: "memory" | "time";
}

export type Finding<V, Extra> =
  | Rejection & { verdict?: V }
  | { status: "ok"; verdict: V; extra: Extra };

/** A variation of the problem that the kernel must get right first. */
export interface Screen<P = Subject> {
  name: string;
  spec: Partial<ProblemSpec>;
  /** Can turn away a kernel that got it right. */
  refuse?: (problem: P, kernel: string) => Rejection | undefined;
}

/** Small integers multiply exactly, so no tolerance can hide a dropped term. */
export const EXACTNESS: Screen = { name: "on small integers", spec: { inputs: "integers" } };

/** Thrown by `Examination.next` to fail a kernel that had passed so far. */
export class Failure extends Error {}

export interface Examination<P extends Subject, K extends Examinee, Extra> {
  screens: (job: Job<K>) => Screen<P>[];
  /** What to do with a kernel that has passed. Returning undefined drops it unreported. */
  next: (problem: P, kernel: K, job: Job<K>, first: Judgement) => Promise<Extra | undefined>;
  report: (job: Job<K>, kernel: K, finding: Finding<VerdictOf<P>, Extra>) => void;
  onStart?: (job: Job<K>, kernel: K) => void;
  seed?: number;
  signal?: AbortSignal;
}

/** Lets signal handlers run, then tells whether to stop. */
export async function interrupted(signal?: AbortSignal): Promise<boolean> {
  await sleep(0);
  return signal?.aborted ?? false;
}

const forLackOfMemory = (reason: string): Rejection => ({
  status: "unsupported",
  reason,
  limit: "memory",
});

function rejectionOf(error: unknown): Rejection {
  if (error instanceof UnsupportedError) return { status: "unsupported", reason: error.message };
  if (error instanceof OutOfMemoryError) return forLackOfMemory(error.message);
  if (error instanceof CudaError || error instanceof Failure) {
    return { status: "failed", reason: error.message };
  }
  throw error;
}

function failureOf(verdict: Judgement, kernel: Examinee, job: Job<Examinee>): string | undefined {
  if (!verdict.passed) return verdict.failure ?? "wrong result";
  if (!classicApplies(job.shape, job.inputs)) return undefined;
  return classicFailure(verdict, kernel.precision, job.shape);
}

async function examineJob<P extends Subject, K extends Examinee, Extra>(
  job: Job<K>,
  { open, misnamed }: Place<P>,
  { screens, next, report, onStart, seed, signal }: Examination<P, K, Extra>,
): Promise<void> {
  const rejected = new Map<K, Rejection>();
  for (const kernel of job.kernels) {
    const [unavailable, fault] = [kernel.unavailable, misnamed[kernel.name]];
    if (unavailable) rejected.set(kernel, { status: "unsupported", reason: unavailable });
    else if (fault) rejected.set(kernel, { status: "failed", reason: fault });
  }

  async function attempt<T>(kernel: K, action: () => T | Promise<T>): Promise<T | Rejection> {
    try {
      return await action();
    } catch (error) {
      const rejection = rejectionOf(error);
      if (!(error instanceof CudaError) || gpuResponds()) return rejection;
      report(job, kernel, rejection);
      throw new CudaError(
        `${kernel.name} faulted at ${shapeLabel(job.shape)} (${error.message}), ` +
          "and this process cannot use the GPU again",
        { cause: error },
      );
    }
  }

  const remaining = () => job.kernels.filter((kernel) => !rejected.has(kernel));

  function rejectRemaining(reason: string): undefined {
    for (const kernel of remaining()) rejected.set(kernel, forLackOfMemory(reason));
  }

  /** Undefined if no kernel is left to run on it, which saves computing its reference. */
  function openIfNeeded(spec: Partial<ProblemSpec>): P & Disposable | undefined {
    try {
      return remaining().length > 0 ? open({ ...job.shape, seed, ...spec }) : undefined;
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      return rejectRemaining(error.message);
    }
  }

  if (job.tooLarge) rejectRemaining(job.tooLarge);

  // One problem at a time is in memory, and all kernels share its reference.
  for (const { name, spec, refuse } of screens(job)) {
    using problem = openIfNeeded(spec);
    for (const kernel of remaining()) {
      if (await interrupted(signal)) return;
      const rejection = await attempt(kernel, async (): Promise<Rejection | undefined> => {
        const { failure } = await problem!.verify(kernel.name);
        return failure ? { status: "failed", reason: failure } : refuse?.(problem!, kernel.name);
      });
      // A kernel may refuse a variation and still take the problem itself.
      if (rejection?.limit) rejected.set(kernel, rejection);
      else if (rejection?.status === "failed") {
        rejected.set(kernel, { status: "failed", reason: `${name}: ${rejection.reason}` });
      }
    }
  }

  using problem = openIfNeeded({ inputs: job.inputs });
  for (const kernel of job.kernels) {
    if (await interrupted(signal)) return;
    onStart?.(job, kernel);
    const finding = rejected.get(kernel) ??
      await attempt(kernel, async (): Promise<Finding<VerdictOf<P>, Extra> | undefined> => {
        const compare = !misnamed[kernel.baseline];
        const verdict = await problem!.verify(kernel.name, { compare }) as VerdictOf<P>;
        const reason = failureOf(verdict, kernel, job);
        if (reason) return { status: "failed", reason, verdict };
        const extra = await next(problem!, kernel, job, verdict);
        return extra === undefined ? undefined : { status: "ok", verdict, extra };
      });
    // Ctrl-C also reaches the emulator's process, which is not the kernel's fault.
    if (finding?.status === "failed" && await interrupted(signal)) return;
    if (finding) report(job, kernel, finding);
  }
}

/**
 * Reports a finding for each kernel of each job, until the signal aborts. A fault that leaves the
 * GPU unusable is reported as that kernel's failure and then thrown.
 */
export async function examine<P extends Subject, K extends Examinee, Extra>(
  jobs: Job<K>[],
  place: Place<P>,
  examination: Examination<P, K, Extra>,
): Promise<void> {
  for (const job of jobs) {
    if (await interrupted(examination.signal)) return;
    await examineJob(job, place, examination);
  }
}
