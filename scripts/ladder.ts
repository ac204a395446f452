import { join } from "node:path";
import { invocation, printable } from "../lib/base/names.ts";
import { OutputDirectory } from "../lib/base/output_directory.ts";
import { parseShape, square } from "../lib/base/shapes.ts";
import { textTable } from "../lib/present/table.ts";
import { refusePublishedDir } from "../lib/results/mod.ts";
import { verdictDetail } from "../lib/workbench/batch/verdict.ts";
import { NOTEBOOK, POST } from "../lib/workbench/ladder/documents.ts";
import { climb, writeLadder } from "../lib/workbench/ladder/ladder.ts";
import { findStepFiles } from "../lib/workbench/ladder/step_files.ts";
import { recordOf, stepsTable, whatIsMissing } from "../lib/workbench/ladder/summary.ts";
import { BATCH_OPTIONS, batchOptions } from "./cli/batch.ts";
import { EXIT, exitOnInterrupt, main } from "./cli/mod.ts";

const TITLE = "My SGEMM ladder";

await main({
  name: "ladder",
  summary: "Turn a folder of your kernels into your own ladder. Each is judged, timed beside " +
    "cuBLAS and our nearest rung, and profiled. You get results, plots, the diff of each step, and " +
    "a post and a notebook to fill in. Without a GPU you get verdicts and counts.",
  positionals: { usage: "DIR", min: 1, max: 1 },
  options: {
    out: { value: "DIR", help: "Where to write. Default: ladder/ inside the folder." },
    title: {
      value: "TEXT",
      help: `For the hero plot and a new post. Default: the last one given.`,
    },
    shape: { value: "MxNxK", help: "The problem to time. Default: 4096x4096x4096." },
    "no-profile": { help: "Do not run ncu." },
    ...BATCH_OPTIONS,
    require: {
      ...BATCH_OPTIONS.require,
      help: BATCH_OPTIONS.require.help.replace(/whole-tiles\.$/, "squares."),
    },
  },
  notes:
    `The sources and headers that hold a kernel are taken in natural order, 2 before 10. They run as
your own programs, with your rights. A second run redoes only what changed, and keeps your text.

  ${invocation("ladder")} my_kernels

Exit codes: 0 written, 1 no kernel is right or this machine failed, 2 bad input.`,
}, async ({ flags, positionals: [dir] }) => {
  const kernels = await findStepFiles(dir);
  const shape = flags.shape ? parseShape(flags.shape) : square(4096);
  exitOnInterrupt();
  const options = batchOptions(
    { ...flags, require: flags.require ?? "squares" },
    shape,
    kernels.length,
  );
  options.attempt.profile = options.gpu && !flags["no-profile"];
  const out = new OutputDirectory("ladder", flags.out ?? join(dir, "ladder"));
  refusePublishedDir(out.path);
  await using _lock = await out.lock();
  if (flags.title) out.writeState("title", flags.title);

  const steps = await climb(kernels, out, shape, options);
  options.progress.clear();
  const { files, warnings } = await writeLadder(
    steps,
    out,
    out.readState<string>("title") ?? TITLE,
  );
  for (const warning of warnings) console.error(`warning: ${warning}`);
  const faults = steps.filter(({ right }) => !right)
    .map(({ name, judged }) => `${printable(name)}: ${verdictDetail(judged)}`);
  const kept = steps.filter(({ kept }) => kept).length;
  const beside = new Set([NOTEBOOK, ...files.map((file) => file.replace(/\/.*/, "/"))]);
  console.log(
    flags.json ? JSON.stringify(steps.map(recordOf)) : [
      textTable(...stepsTable(steps), 3),
      [...faults, ...whatIsMissing(steps)].join("\n"),
      kept > 0 && `${kept} of ${steps.length} had not changed; --again redoes them.`,
      `Wrote ${join(out.path, POST)}, and beside it ${[...beside].join(", ")}`,
    ].filter(Boolean).join("\n\n"),
  );
  return faults.length < steps.length ? EXIT.ok : EXIT.failed;
});
