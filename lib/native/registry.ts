/** What the library knows about its kernels and input families. None of it needs a GPU. */
import { readFileSync } from "node:fs";
import { projectPath } from "../base/paths.ts";
import { ask, libraryChosen } from "./library.ts";
import { builtInNames, type Gate, type RungFacts, rungNames } from "./rungs.ts";

export interface Kernel extends RungFacts {
  kind: "rung" | "auto" | "baseline";
  /** Its rounding and range. */
  numerics: string;
  shapeRule: string;
  /** Whether `auto` can choose it. */
  autoCandidate: boolean;
  /** Whether it is there only for `auto`, and has no lesson. */
  backstop: boolean;
  /** Why this machine cannot run it, or null if it can. */
  unavailable: string | null;
}

export interface Family {
  name: string;
  about: string;
  /** Whether the limit on relative Frobenius error applies. */
  ordinary: boolean;
  /** The gates whose range its values fit. */
  gates: Gate[];
}

/** The rungs in ladder order, then `auto`, `cublas` and `cublas_tf32`. */
export function listKernels(): Kernel[] {
  return ask((library) => library.sgemm_kernels());
}

/** What is measured when no kernel is named: all but the backstop. */
export function ladderKernels(): Kernel[] {
  return listKernels().filter(({ backstop }) => !backstop);
}

/** The kernels' names, from their files if asking the library could mean building it first. */
export function kernelNames(): string[] {
  if (libraryChosen()) return listKernels().map(({ name }) => name);
  return [...rungNames(), ...builtInNames()];
}

/** The input families' names, from their file, so that nothing need be built. */
export function familyNames(): string[] {
  const header = readFileSync(projectPath("native", "harness", "families.h"), "utf8");
  return [...header.matchAll(/\{Family::\w+, "([\w-]+)"/g)].map(([, name]) => name);
}

export function listFamilies(): Family[] {
  return ask((library) => library.sgemm_families());
}
