import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { InvalidArgumentError } from "../lib/base/errors.ts";
import { notebookPath, NOTEBOOKS_DIR, runsDir } from "../lib/base/paths.ts";
import { findTool } from "../lib/base/tools.ts";
import { driverInstalled, libraryPath } from "../lib/native/library.ts";
import { createRunFolder, newRunId, readResults, sourcesDigest } from "../lib/results/mod.ts";
import { checkCells } from "../lib/site/jupyter/check.ts";
import { selectNotebooks } from "../lib/site/jupyter/names.ts";
import { MOST_BYTES, type Outcome, runNotebooks, storedBytes } from "../lib/site/jupyter/run.ts";
import { EXIT, integerFlag, main } from "./cli/mod.ts";

/** Each running notebook holds a CUDA context, which takes a few hundred MiB of the GPU. */
const MOST_DEFAULT_JOBS = 4;

function report({ name, problems, seconds, bytes }: Outcome): void {
  const figures = `${seconds.toFixed(1).padStart(6)} s ${(bytes / 1e3).toFixed(0).padStart(5)} kB`;
  console.log(`${problems.length ? "FAILED" : "ok    "} ${name.padEnd(18)} ${figures}`);
  for (const problem of problems) console.log(`       ${problem}`);
}

await main({
  name: "notebooks",
  summary: "Lint, type-check and execute notebooks, and fail on any cell's error.",
  positionals: { usage: "[NAME ...]" },
  options: {
    out: { value: "DIR", help: "folder for the executed copies (default: a new one under runs/)" },
    write: { help: "also store the new outputs in notebooks/, for each notebook that succeeds" },
    run: { value: "DIR", help: "take the ladder and the ncu metrics from this run folder" },
    recorded: { help: "leave the GPU alone and show recorded results" },
    jobs: { value: "N", help: "notebooks at once (default: up to 4); they take turns on the GPU" },
    "no-check": { help: "skip the lint and the type check" },
    "check-only": { help: "lint and type-check, and execute nothing" },
  },
  notes: "NAME is a notebook such as v0_naive; the default is all of them.\n" +
    "Exit codes: 0 all passed, 1 a cell, a check or the size limit failed, 2 bad input.",
}, async ({ flags, positionals }) => {
  const names = selectNotebooks(positionals);
  const jobs = integerFlag("--jobs", flags.jobs, { min: 1, max: 64 }) ??
    Math.min(MOST_DEFAULT_JOBS, availableParallelism());
  const folder = flags.out ?? relative(".", join(runsDir(), `notebooks-${newRunId()}`));
  if (resolve(folder) === NOTEBOOKS_DIR) {
    throw new InvalidArgumentError("use --write to replace notebooks/");
  }
  if (flags["no-check"] && flags["check-only"]) {
    throw new InvalidArgumentError("--no-check and --check-only leave nothing to do");
  }
  const env: Record<string, string> = flags.recorded ? { SGEMM_RECORDED: "1" } : {};
  if (flags.run) {
    const stale = readResults(flags.run).every((row) => row.sources !== sourcesDigest());
    if (stale && !flags.recorded && driverInstalled()) {
      throw new InvalidArgumentError(`${flags.run} is not a run of today's kernels; bench again`);
    }
    env.SGEMM_RUN = resolve(flags.run);
  }

  const problems = flags["no-check"] ? [] : await checkCells(names.map(notebookPath));
  if (!flags["no-check"]) console.log(problems.join("\n\n") || "ok     lint and types");
  let failures = 0;
  if (!flags["check-only"]) {
    const out = createRunFolder(folder, `${names[0]}.ipynb`).dir;
    // Built once here, so that no cell waits for the compiler or keeps its messages.
    if (driverInstalled() || findTool("cuobjdump")) env.SGEMM_LIBRARY = libraryPath();
    const outcomes = await runNotebooks(names, { out, write: flags.write, jobs, env, report });
    failures = outcomes.filter((outcome) => outcome.problems.length).length;
    console.log(
      `${names.length - failures} of ${names.length} ran; see ${out}`,
    );
  }
  const tooLarge = storedBytes() > MOST_BYTES;
  if (tooLarge) console.log(`FAILED notebooks/ holds more than ${MOST_BYTES / 1e6} MB`);
  return problems.length || failures || tooLarge ? EXIT.failed : EXIT.ok;
});
