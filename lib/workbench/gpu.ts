// The parent's side of gpu_host.ts.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { moduleCommand } from "../base/paths.ts";
import { flops, type Shape } from "../base/shapes.ts";
import type { Host, Machine, Outcome } from "../emulate/machine.ts";
import { linkForGpu } from "../emulate/nvcc.ts";
import type { BareLaunch } from "../emulate/nvrtc.ts";
import type { TimingOptions } from "../measure/bench/sample.ts";
import { type Gpu, selectGpu, systemInfo } from "../native/device.ts";
import { libraryPath } from "../native/library.ts";
import type { ProblemSpec } from "../native/problem.ts";
import { factsIn, type Gate } from "../native/rungs.ts";
import type { Row } from "../results/mod.ts";
import type { BoundKernel } from "./binding/bind.ts";
import type { ErrorMap } from "./judge/error_map.ts";

/** A kernel to add to the child's registry. */
export type Addition =
  & { name: string; gate: Gate }
  /** A whole rung declares its own arithmetic. */
  & ({ plugin: string; declared: boolean } | { cubin: string; bare: BareLaunch });

/** A user's kernel, whose time is audited. */
export interface Guest {
  kernel: Addition;
  /** What C starts as, for one that reads it when β is 0. */
  blank?: number;
  /** Whether its code has atomics, and tensor-core products. */
  varying: boolean;
  tensorCores: boolean;
}

export interface Setup {
  device: number;
  /**
   * A file with the Addition that `run` lines and autopsies are about. It is read when first
   * needed, so the process can start while the kernel compiles.
   */
  kernelFile?: string;
  /** Makes one call at this shape for ncu, and exits. */
  profile?: Shape;
}

export interface Measurement {
  add?: Addition[];
  guest?: Guest;
  kernels: string[];
  shapes: Shape[];
  /** Whether cuBLAS is timed beside them. */
  baseline: boolean;
  secondsPerKernel?: number;
  timing: TimingOptions & { ceilings?: boolean };
}

export type Request = { measure: Measurement } | { autopsy: ProblemSpec };

/** A closer look at a kernel that failed at full size. */
export interface Autopsy {
  repeats: boolean;
  guardsIntact: boolean;
  inputsIntact: boolean;
  map?: ErrorMap;
}

/** Describes a GPU without creating a context on it, which only the child needs. */
export function describeGpu(device?: number): Gpu {
  const { devices, current } = systemInfo();
  return devices[device ?? current ?? 0] ?? selectGpu(device); // which says what is wrong
}

export const kernelFileIn = (folder: string): string => join(folder, "kernel.json");

/** Readies a kernel for the GPU, and describes it in `kernelFile`. */
export async function prepareForGpu(
  name: string,
  { source: { gate, text }, buildForGpu }: BoundKernel,
  kernelFile: string,
): Promise<Addition> {
  const { compiled, binding } = await buildForGpu();
  const plugin = join(compiled.folder, "plugin.so");
  if ("objects" in compiled) {
    await linkForGpu(compiled.objects, compiled.architecture.replace("sm_", ""), plugin, binding);
  }
  const code = "bare" in compiled
    ? { cubin: compiled.cubin, bare: compiled.bare }
    : { plugin, declared: factsIn(text) !== undefined };
  writeFileSync(kernelFile, JSON.stringify({ name, gate, ...code }));
  return { name, gate, ...code };
}

export function gpuHost(setup: Setup): Host {
  const command = [...moduleCommand("lib/workbench/gpu_host.ts"), JSON.stringify(setup)];
  const library = libraryPath();
  const readablePaths = [library, ...setup.kernelFile ? [dirname(setup.kernelFile)] : []];
  return { command, env: { SGEMM_LIBRARY: library }, readablePaths, isGpuHost: true };
}

/** Time enough to verify and time a kernel as slow as v0_naive on a small GPU. */
export function secondsToMeasure(shape: Shape): number {
  const [calls, slowestFlops] = [20, 2e10];
  return Math.ceil(calls * flops(shape) / slowestFlops);
}

export function measure(
  machine: Machine,
  measurement: Measurement,
  seconds: number,
): Promise<Outcome<{ rows: Row[] }>> {
  return machine.ask(JSON.stringify({ measure: measurement } satisfies Request), seconds);
}

export function autopsy(
  machine: Machine,
  spec: ProblemSpec,
  seconds: number,
): Promise<Outcome<Autopsy>> {
  return machine.ask(JSON.stringify({ autopsy: spec } satisfies Request), seconds);
}
