/** Turns what the user selected into a list of problems, and refuses a bad selection at once. */
import { InvalidArgumentError, OutOfMemoryError } from "../../base/errors.ts";
import { checkInteger } from "../../base/integers.ts";
import { oneOf } from "../../base/names.ts";
import { type Call, distinctShapes, toCall } from "../../base/shapes.ts";
import { autoRanking, type Gpu } from "../../native/device.ts";
import {
  type Family,
  type Kernel,
  kernelNames,
  ladderKernels,
  listFamilies,
  listKernels,
} from "../../native/registry.ts";
import { isHalf } from "./halves.ts";
import { whyTooLarge } from "./memory.ts";
import { type Suite, SUITE_NAMES, type SuiteName, SUITES } from "./suites.ts";

export interface Selection {
  /** By default, those of each suite. */
  kernels?: readonly string[];
  /** Each is `{ m, n, k }`, the size of a cube, or text such as "256x384x640 NT batch 8". */
  shapes?: readonly (Call | number | string)[];
  /** Named sets of shapes. "all" is every one of them. */
  suites?: readonly (SuiteName | "all")[];
  /** Input families, or ["all"]. By default, uniform(−1, 1). */
  inputs?: readonly string[];
  /** With `auto`, also run each rung that it could choose. */
  candidates?: boolean;
  /** The GPU's index. */
  device?: number;
  seed?: number;
}

/** One problem and the kernels to run on it, baselines first. */
export interface Job<K = Kernel> {
  suite: string;
  shape: Call;
  inputs: string;
  kernels: K[];
  secondsPerKernel?: number;
  warmupSeconds?: number;
  /** Why the GPU's memory cannot hold it. Its kernels are then reported and not run. */
  tooLarge?: string;
}

export function selectedShapes({ shapes = [] }: Selection): Call[] {
  return distinctShapes(shapes.map(toCall));
}

/** The suites by name. Shapes that the user gave make up one more, called "custom". */
export function selectedSuites(selection: Selection, fallback: SuiteName[]): Map<string, Suite> {
  const names = (selection.suites ?? (selection.shapes ? [] : fallback))
    .map((name) => oneOf("suite", name, [...SUITE_NAMES, "all" as const]))
    .flatMap((name) => name === "all" ? SUITE_NAMES : [name]);
  const suites = new Map<string, Suite>(names.map((name) => [name, SUITES[name]]));
  if (selection.shapes) suites.set("custom", { about: "", shapes: selectedShapes(selection) });
  return suites;
}

/** Everything that can be checked without a GPU and without building the library. */
export function checkSelection(selection: Selection, known: string[] = kernelNames()): void {
  for (const key of ["kernels", "shapes", "suites", "inputs"] as const) {
    const list = selection[key];
    if (list === undefined || (Array.isArray(list) && list.length > 0)) continue;
    throw new InvalidArgumentError(`${key} must be an array with at least one item`);
  }
  selectedSuites(selection, []);
  for (const name of selection.kernels ?? []) oneOf("kernel", name, known);
  if (selection.device !== undefined) checkInteger("device", selection.device);
  if (selection.seed !== undefined) checkInteger("seed", selection.seed, { max: 2 ** 32 - 1 });
}

/** Adds the cuBLAS kernel of each class present. They go first, so a partial run has them. */
function withBaselines(names: readonly string[], registry: Kernel[]): Kernel[] {
  const chosen = registry.filter(({ name }) => names.includes(name));
  const baselines = registry.filter(({ name }) => chosen.some(({ baseline }) => baseline === name));
  return [...new Set([...baselines, ...chosen])];
}

/** A reduced rung promises nothing about values outside its range. */
function withinRange(kernel: Kernel, family: Family): Kernel {
  if (kernel.unavailable || family.gates.includes(kernel.gate)) return kernel;
  return { ...kernel, unavailable: `${family.name} inputs are outside its range` };
}

/** Throws an OutOfMemoryError if none of the problems fits. */
export function planJobs(selection: Selection, fallback: SuiteName[], gpu: Gpu): Job[] {
  const registry = listKernels();
  const families = listFamilies();
  const chosenInputs = selection.inputs
    ?.map((name) => oneOf("input family", name, [...families.map(({ name }) => name), "all"]));

  const jobs = [...selectedSuites(selection, fallback)].flatMap(([name, suite]) => {
    const { includes = () => true, secondsPerKernel, warmupSeconds } = suite;
    const names = selection.kernels ?? ladderKernels().map(({ name }) => name)
      .filter((kernel) => includes(kernel) && (name === "halves" || !isHalf(kernel)));
    const wanted = chosenInputs ?? suite.inputs ?? ["uniform"];
    const inputs = families.filter(({ name }) => wanted.includes("all") || wanted.includes(name));
    return suite.shapes.flatMap((shape) => {
      const rivals = selection.candidates && names.includes("auto") ? autoRanking(gpu, shape) : [];
      const kernels = withBaselines([...names, ...rivals], registry);
      const baselines = kernels.filter((one) => one.kind === "baseline" && !one.unavailable);
      const tooLarge = whyTooLarge(shape, baselines.length, gpu);
      return inputs.map((family) => ({
        suite: name,
        shape,
        inputs: family.name,
        kernels: kernels.map((kernel) => withinRange(kernel, family)),
        secondsPerKernel,
        warmupSeconds,
        tooLarge,
      }));
    });
  });
  if (jobs.length > 0 && jobs.every(({ tooLarge }) => tooLarge)) {
    throw new OutOfMemoryError(`${jobs[0].tooLarge}; choose a smaller shape`);
  }
  return jobs;
}
