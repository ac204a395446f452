/** The parts of `test:gpu`, as processes. A kernel that faults or hangs takes down only its own. */
import { availableParallelism } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { buildDir } from "../../../lib/base/paths.ts";
import { findTool } from "../../../lib/base/tools.ts";
import type { Kernel } from "../../../lib/native/registry.ts";
import { fromSanitizer, fromStatus, fromTap, type Outcome, skipped } from "./outcome.ts";
import { execute } from "./process.ts";

export const PARTS = {
  properties: "random and chosen shapes, strides and alignments; BLAS rules; refusals; same bits",
  accuracy: "every input family, hostile inputs, and the reduced rungs' error and range",
  large: "a dimension in the millions, and matrices of more than 2³¹ elements",
  memcheck: "compute-sanitizer's memcheck",
  racecheck: "compute-sanitizer's racecheck",
  api: "the TypeScript API and the bench task",
  workbench: "a user's own kernel, tuning, ladder and grade",
  native: "the C API: BLAS entry point, threads, streams, graphs",
  dropin: "the drop-in's entry points against the real cuBLAS",
  soak: "10,000 mixed calls from four threads",
} as const;

export type Part = keyof typeof PARTS;

export interface Unit {
  name: string;
  /** It fills the GPU's memory or watches it, so nothing else may run. */
  alone?: boolean;
  run(): Promise<Outcome>;
}

/** The sanitizer is slow to start, so its processes take several kernels each. */
const SANITIZER_PROCESSES = 8;
const BUILD_SECONDS = 900;

export function unitsOf(parts: Part[], kernels: Kernel[], seconds: number): Unit[] {
  const long = 4 * seconds;
  const only = (some: Kernel[]) => ({ SGEMM_TEST_KERNELS: some.map(({ name }) => name).join() });
  const tests = (name: string, args: string[], some = kernels, limit = seconds): Unit => ({
    name,
    run: async () => {
      const command = [process.execPath, "test", "-A", "--no-check", "--reporter=tap", ...args];
      return fromTap(await execute(command, limit, only(some)));
    },
  });

  function sanitized(tool: Part): Unit[] {
    const sanitizer = findTool("compute-sanitizer");
    const runnable = kernels.filter(({ unavailable }) => !unavailable);
    if (!sanitizer || runnable.length === 0) {
      const why = sanitizer ? "no kernel runs on this GPU" : "compute-sanitizer is not on PATH";
      return [{ name: tool, run: () => Promise.resolve(skipped(why)) }];
    }
    // A call that is expected to fail, such as a probe of the driver, is no memory error.
    const flags = tool === "memcheck" ? ["--report-api-errors", "no"] : [];
    const command = [
      ...[sanitizer, "--tool", tool, ...flags, "--error-exitcode", "1", "--print-limit", "4"],
      ...["--show-backtrace", "device", process.execPath, "run", "-A", "tests/gpu/sanitized.ts"],
    ];
    return runnable.slice(0, SANITIZER_PROCESSES).map((_, first) => {
      const some = runnable.filter((_, i) => i % SANITIZER_PROCESSES === first);
      return {
        name: `${tool} ${some.map(({ name }) => name).join(", ")}`,
        run: async () => fromSanitizer(await execute(command, seconds, only(some))),
      };
    });
  }

  const [jobs, build] = [String(availableParallelism()), buildDir()];
  let built: Promise<Outcome> | undefined;
  const buildPrograms = () =>
    built ??= execute(
      ["cmake", "--build", build, "--target", "gpu-tests", "-j", jobs],
      BUILD_SECONDS,
    )
      .then(fromStatus);
  const program = (name: string, file: string): Unit => ({
    name,
    alone: true,
    run: async () =>
      (await buildPrograms()).failed
        ? skipped("it was not built")
        : fromStatus(await execute([join(build, file)], long)),
  });

  const perKernel = parts.filter((part) => part === "properties" || part === "accuracy");
  const filter = ["--filter", `/^(${perKernel.join("|")}): /`];
  const when = (part: Part, units: () => Unit[]) => parts.includes(part) ? units() : [];
  // The longest go first.
  return [
    ...(parts.some((part) => ["native", "dropin", "soak"].includes(part))
      ? [{ name: "build the C++ tests", run: buildPrograms }]
      : []),
    ...when("workbench", () => [
      tests("released kernels", ["tests/released/kernels_test.ts"], kernels, long),
      tests("copied rungs", ["tests/released/copies_test.ts"], kernels, long),
      tests("workbench journey", ["tests/workbench/journey_test.ts"], kernels, long),
      tests("ladder and grade", ["tests/gpu/ladder_test.ts"], kernels, long),
      { ...tests("workbench", ["tests/gpu/workbench_test.ts"], kernels, long), alone: true },
    ]),
    ...(perKernel.length ? kernels.toReversed() : []).map((kernel) =>
      tests(kernel.name, [...filter, "tests/gpu/kernels_test.ts"], [kernel])
    ),
    ...when("racecheck", () => sanitized("racecheck")),
    ...when("memcheck", () => sanitized("memcheck")),
    ...when("api", () => [tests("api", ["tests/api/api_test.ts", "tests/gpu/bench_test.ts"])]),
    ...when("large", () => [{ ...tests("large", ["tests/gpu/large_test.ts"]), alone: true }]),
    ...when("native", () => [program("native", "native_gpu_test")]),
    ...when("dropin", () => [program("dropin", "dropin_gpu_test")]),
    ...when("soak", () => [program("soak", "soak")]),
  ];
}
