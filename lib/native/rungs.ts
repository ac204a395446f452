// The rungs' sources, and the typed facts that each declares. Reading them here works before
// libsgemm is built, and on a user's file.
import { readdirSync, readFileSync } from "node:fs";
import { SgemmError } from "../base/errors.ts";
import { projectPath } from "../base/paths.ts";

export const KERNELS_DIR: string = projectPath("kernels");

const ARITHMETICS = {
  Fp32: "fp32",
  Fp32Split: "fp32-split",
  Tf32: "tf32",
  Fp16: "fp16",
  Fp16Scaled: "fp16-scaled",
  Bf16: "bf16",
  Fp16Accumulate: "fp16-accumulate",
  Bf16Accumulate: "bf16-accumulate",
} as const;
const NEEDS = { Any: "any", Sm70: "sm_70", Sm75: "sm_75", Sm80: "sm_80", Sm90a: "sm_90a" } as const;
export const PRECISION_CLASSES = ["fp32", "reduced", "fp32-split"] as const;

/** What the operands are when they are multiplied. */
export type Arithmetic = typeof ARITHMETICS[keyof typeof ARITHMETICS];
/** The classes that tables and plots keep apart. */
export type PrecisionClass = typeof PRECISION_CLASSES[number];
/** The error bound that a kernel is held to. */
export type Gate = Exclude<Arithmetic, "fp32-split">;

/** The fields of `Rung` in kernels/common/rung.cuh. */
export interface RungFacts {
  name: string;
  /** The rung that this one improves on. */
  parent: string | null;
  idea: string;
  arithmetic: Arithmetic;
  precision: PrecisionClass;
  gate: Gate;
  /** The oldest GPU that it runs on. */
  needs: typeof NEEDS[keyof typeof NEEDS];
  /** Its peer: the cuBLAS kernel that it is checked and timed against. */
  baseline: "cublas" | "cublas_tf32";
}

/** The peer of every kernel of a class. */
export function baselineOf(precision: PrecisionClass): RungFacts["baseline"] {
  return precision === "reduced" ? "cublas_tf32" : "cublas";
}

export function kernelsIn(folder: string): string[] {
  return readdirSync(folder).filter((file) => file.endsWith(".cu"))
    .map((file) => file.slice(0, -".cu".length)).sort();
}

/** In ladder order. */
export function rungNames(): string[] {
  return kernelsIn(KERNELS_DIR);
}

/** The kernels that the registry declares itself: the backstop, `auto` and the baselines. */
export function builtInNames(): string[] {
  const registry = readFileSync(projectPath("native", "core", "registry.cpp"), "utf8");
  return [...withoutComments(registry).matchAll(/\bRung ?\w*\("(\w+)"/g)].map(([, name]) => name);
}

export function rungSource(name: string): string {
  return readFileSync(projectPath("kernels", `${name}.cu`), "utf8");
}

/** Blanks out comments and keeps every other character in its place. */
export function withoutComments(source: string): string {
  return source.replace(
    /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\//g,
    (text) => text.startsWith('"') ? text : text.replace(/[^\n]/g, " "),
  );
}

/** What a source's `Registration` declares, or undefined if it has none. */
export function factsIn(source: string): RungFacts | undefined {
  const statement = /\bRegistration\s+\w+\s*[({][^]*/.exec(withoutComments(source))?.[0]
    .replace(/"\s+"/g, "");
  if (!statement) return undefined;
  const text = (call: string) => new RegExp(`\\b${call}\\s*\\(\\s*"([^"]*)"`).exec(statement)?.[1];
  const code = statement.replace(/"(?:[^"\\]|\\.)*"/g, "");
  const stated = <T>(type: string, values: Record<string, T>): T | undefined =>
    values[new RegExp(`\\b${type}::(\\w+)`).exec(code)?.[1] ?? ""];
  const arithmetic = stated("Arithmetic", ARITHMETICS) ?? "fp32";
  const precision = arithmetic === "fp32" || arithmetic === "fp32-split" ? arithmetic : "reduced";
  return {
    name: text("Rung") ?? "",
    parent: text("after") ?? null,
    idea: text("about") ?? "",
    arithmetic,
    precision,
    gate: arithmetic === "fp32-split" ? "fp32" : arithmetic,
    needs: stated("Needs", NEEDS) ?? "any",
    baseline: baselineOf(precision),
  };
}

export function rungFacts(name: string): RungFacts {
  const facts = factsIn(rungSource(name));
  if (!facts) throw new SgemmError(`kernels/${name}.cu has no Registration`);
  return facts;
}
