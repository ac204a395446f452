/** Everything that `deno task test` checks, quickest first. */
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { buildDir, projectPath } from "../../lib/base/paths.ts";
import { check, EXPORT_DIR, files, type Output, tests } from "./commands.ts";
import type { Step } from "./schedule.ts";
import { single, sum, type Tally } from "./tally.ts";

const TEST = /_test\.ts$/;
/** These set the environment, which tests that run in parallel share. */
const ALONE = /^(?:tests\/api\/.*|lib\/measure\/profile\/command)_test\.ts$/;
const PACKAGE_TEST = /^tests\/package\/.*_test\.ts$/;
const RELEASED_TEST = /^tests\/released\/.*_test\.ts$/;
const GPU_TEST = /^tests\/gpu\/.*_test\.ts$/;
const BROWSER_TEST = /^tests\/browser\/.*_test\.ts$/;
const WORKBENCH_TEST = /^(lib|tests)\/(emulate|workbench|judge)\/.*_test\.ts$/;

const DENO = Deno.execPath();

/** With any GPU hidden, the outcome is the same everywhere and the GPU tests count as skipped. */
const NO_GPU = ["env", "CUDA_VISIBLE_DEVICES="];

const jobs = String(availableParallelism());

function denoTest(out: Output, ...args: string[]): Promise<Tally> {
  return tests(out, (report) => [...NO_GPU, DENO, "test", "-A", "--junit-path", report, ...args]);
}

/** Tests need no annotations, so they are run without a type check. */
async function testFiles(
  out: Output,
  wanted: RegExp,
  except: RegExp[] = [],
  ...flags: string[]
): Promise<Tally> {
  const paths = files(wanted).filter((path) => !except.some((pattern) => pattern.test(path)));
  return paths.length ? await denoTest(out, "--no-check", ...flags, ...paths) : single(false);
}

/** `deno test --doc` also runs each module it is given, and some modules are programs. */
function hasExample(path: string): boolean {
  return /^ *\* ```ts/m.test(readFileSync(projectPath(path), "utf8"));
}

const task = (name: string, ...args: string[]) => [DENO, "task", "--quiet", name, ...args];

export const STEPS: readonly Step[] = [
  {
    name: "format",
    about: "deno fmt and clang-format, on sources and tests",
    run: async (out) =>
      sum([
        await check(out, [DENO, "fmt", "--check"]),
        await check(out, ["clang-format", "--dry-run", "--Werror", ...files(/\.(cuh?|c|cpp|h)$/)]),
      ]),
  },
  { name: "lint", about: "deno lint", run: (out) => check(out, [DENO, "lint"]) },
  {
    name: "types",
    about: "deno check, on everything but tests",
    run: (out) => check(out, [DENO, "check", "--quiet", "--frozen", ...files(/\.ts$/, TEST)]),
  },
  {
    name: "readme",
    about: "the figures in the README and docs agree with results/",
    run: (out) => check(out, task("export", "--check")),
  },
  {
    name: "build",
    about: "libsgemm.so and the emulator, with warnings as errors",
    run: (out) =>
      check(out, ["cmake", "-S", ".", "-B", buildDir(), "-DSGEMM_WERROR=ON"], [
        ...["cmake", "--build", buildDir(), "--parallel", jobs],
      ], ["env", "SGEMM_WERROR=1", ...task("build")]),
  },
  {
    name: "unit",
    about: "the tests of lib/, the tasks, the C ABI and the compiled code",
    run: async (out) =>
      sum([
        await testFiles(
          out,
          TEST,
          [ALONE, PACKAGE_TEST, GPU_TEST, WORKBENCH_TEST, RELEASED_TEST, BROWSER_TEST],
          "--parallel",
        ),
        await testFiles(out, ALONE),
      ]),
  },
  {
    name: "examples",
    about: "the examples in doc comments",
    run: (out) => denoTest(out, "--doc", ...files(/^lib\/.*\.ts$/, TEST).filter(hasExample)),
  },
  {
    name: "workbench",
    about: "the judge, explain, and the rungs' property tests on the CPU emulator",
    run: (out) => testFiles(out, WORKBENCH_TEST, [], "--parallel"),
  },
  {
    name: "released",
    about: "programs, kernels and files from earlier releases still work",
    run: (out) => testFiles(out, RELEASED_TEST, [], "--parallel"),
  },
  {
    name: "notebooks",
    about: "lint, type-check and execute every notebook; the outputs go to runs/",
    run: (out) => check(out, [...NO_GPU, ...task("notebooks")]),
  },
  {
    name: "package",
    about: "install from a tarball (and from git, with --full), and run the API's tests under Node",
    beside: "notebooks",
    run: (out) => testFiles(out, PACKAGE_TEST, [], "--parallel"),
  },
  {
    name: "site",
    about: "export the site, posts and slides into runs/, and open them in Chromium, offline",
    beside: "notebooks",
    async run(out) {
      // With no address, every link leads to a file that the tests can look for.
      const built = await check(out, [
        ...["env", "SGEMM_REPOSITORY=none", "SGEMM_SITE_URL="],
        ...task("export", "--only", "posts,slides,site", "--out", EXPORT_DIR),
      ]);
      return built.failed ? built : sum([built, await testFiles(out, BROWSER_TEST)]);
    },
  },
  {
    name: "gpu",
    about: "count the GPU tests as skipped; test:gpu runs them",
    beside: "notebooks",
    run: (out) => testFiles(out, GPU_TEST),
  },
];
