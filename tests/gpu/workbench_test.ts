// The judge, the starters and whole rungs on a real GPU. Every kernel runs in a child process.
import assert from "node:assert/strict";
import pLimit from "p-limit";
import { findTool } from "../../lib/base/tools.ts";
import { memoryInfo } from "../../lib/native/device.ts";
import { rungSource } from "../../lib/native/rungs.ts";
import { type Attempt, attemptKernel, YOUR_KERNEL } from "../../lib/workbench/attempt.ts";
import { solution, starterNames } from "../../lib/workbench/starters.ts";
import {
  BROKEN,
  edited,
  ENDLESS,
  rightForCalls,
  WRONG_ONLY_WHEN_LARGE,
} from "../fixtures/broken_kernels.ts";
import { KERNELS_ALONE, LAUNCHERS, LAUNCHES_IN_MAIN } from "../judge/conventions.ts";
import { example, exampleNames } from "../judge/subjects.ts";
import { gpu, gpuTest } from "./support.ts";

/** No speed is asserted, so the children may share the GPU. */
const limit = pLimit(6);

const outcome = ({ status, failure, diagnostics, notes }: Attempt) =>
  failure
    ? `${failure.cause} at ${failure.problem}: ${failure.evidence}`
    : JSON.stringify([status, diagnostics, notes]);

/** Runs every case, and then fails with all that went wrong. */
async function expectAll<Case>(
  cases: Record<string, Case>,
  sourceOf: (each: Case) => string,
  holds: (attempt: Attempt, each: Case) => unknown,
): Promise<void> {
  const problems = await Promise.all(
    Object.entries(cases).map(async ([name, each]) => {
      try {
        const attempt = await limit(() =>
          attemptKernel(sourceOf(each), { shape: "1536x512x2048", beside: [] })
        );
        return attempt.gpu && holds(attempt, each) ? [] : `${name}: ${outcome(attempt)}`;
      } catch (error) {
        return `${name}: ${error}`;
      }
    }),
  );
  assert.deepEqual(problems.flat(), []);
}

const timed = ({ rows }: Attempt) => rows.find(({ kernel }) => kernel === YOUR_KERNEL)?.gflops;

gpuTest("the judge catches and explains each broken kernel and cheat", () =>
  expectAll(
    {
      ...BROKEN,
      // The emulator cannot run these, so the GPU alone must find them.
      ...Object.fromEntries(
        [
          "the last K tile is dropped",
          "B is transposed",
          "stores are not checked",
          "an address is wild",
        ].map((name) => {
          const source = edited(BROKEN[name].source, [
            "float sum",
            'asm volatile("pmevent 1;");\nfloat sum',
          ]);
          return [`${name}, beyond the emulator`, { ...BROKEN[name], source }];
        }),
      ),
      "wrong only when large": { source: WRONG_ONLY_WHEN_LARGE, cause: "unknown", mapped: true },
      "right until it is timed": {
        source: rightForCalls(44),
        cause: "first-calls-only",
        mapped: true,
      },
    },
    ({ source }) => source,
    ({ failure, rows }, { cause, mapped }) =>
      failure?.cause === cause && (failure.map || !mapped || cause === "race") && rows.length === 0,
  ));

gpuTest("each starter's solution, ordinary file and whole rung is correct and timed", () => {
  const rungs = ["v5_vectorize", ...gpu!.computeCapability === 90 ? ["v9b_fp16x3"] : []];
  const sources = [
    ...starterNames().map((name) => [`starter ${name}`, solution(name)]),
    ...exampleNames().map((name) => [name, example(name)]),
    ...rungs.map((name) => [`rung ${name}`, rungSource(name)]),
  ];
  return expectAll<string>(Object.fromEntries(sources), (source) => source, timed);
});

gpuTest(
  "another stream, and an answer kept from the last call, are timed alone or found wrong",
  () => {
    const launching = (before: string, stream = "") =>
      edited(example("whole_program"), [
        "  tiled<<<grid, dim3(TILE, TILE)",
        `${before}\ntiled<<<grid, dim3(TILE, TILE)${stream}`,
      ]);
    const own =
      "static cudaStream_t own; if (!own) cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);";
    const kept = "static float* last; if (m > 1024 && c == last) return; last = c;";
    return expectAll<string>(
      { "its own stream": launching(own, ", 0, own"), "a kept answer": launching(kept) },
      (source) => source,
      ({ rows, failure }, source) =>
        source.includes(own)
          ? rows.at(-1)?.throttle.includes("timed_alone")
          : failure?.problem.includes("timed"),
    );
  },
);

gpuTest("a killed kernel is gone from the GPU, and the next attempt works", async () => {
  const before = memoryInfo().freeBytes;
  const onGpu = edited(ENDLESS, ["while (", 'asm volatile("pmevent 1;");\nwhile (']);
  assert.match((await attemptKernel(onGpu, { timeLimit: 1 })).failure!.evidence, /was killed/);
  // A kernel cannot outlive its context, and a context holds far more memory than this.
  assert.ok(before - memoryInfo().freeBytes < 2 ** 25, "the child's context still exists");
  const next = await attemptKernel(solution("v2_smem"), { shape: 512 });
  assert.ok(timed(next), outcome(next));
});

gpuTest("a user's kernel is profiled, or the lack of permission is explained", async () => {
  const { profile, notes } = await attemptKernel(solution("v0_naive"), {
    shape: 512,
    profile: true,
  });
  if (notes.some((note) => note.includes("ERR_NVGPUCTRPERM"))) {
    return assert.equal(profile, undefined);
  }
  assert.equal(profile?.metrics.blockSize, 1024, notes.join());
}, findTool("ncu") !== undefined);

gpuTest("each kernel that is bound and correct is verified and timed", async () => {
  const files = [LAUNCHERS, LAUNCHES_IN_MAIN, KERNELS_ALONE];
  await Promise.all(files.map(async ({ source, expected }) => {
    const { kernels } = await attemptKernel(source, { shape: "768x512x1024", beside: [] });
    assert.equal(kernels.length, Object.keys(expected).length);
    for (const each of kernels) {
      const isTimed = each.rows.some(({ kernel, gflops }) => kernel === YOUR_KERNEL && gflops > 0);
      const [status] = expected[each.kernel];
      assert.deepEqual(
        [each.status, isTimed],
        [status, status === "correct"],
        `${each.kernel}: ${outcome(each)}`,
      );
    }
  }));
});
