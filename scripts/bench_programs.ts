import { median } from "simple-statistics";
import { InvalidArgumentError } from "../lib/base/errors.ts";
import { writeAtomic } from "../lib/base/files.ts";
import { invocation, quote } from "../lib/base/names.ts";
import { formatMs } from "../lib/base/numbers.ts";
import { findProgram } from "../lib/base/tools.ts";
import { describeRun } from "../lib/measure/bench/run_info.ts";
import { PROGRAMS } from "../lib/measure/programs/list.ts";
import { type Outcome, rowsOf, runPrograms, timedSteps } from "../lib/measure/programs/measure.ts";
import { requireGpu, selectGpu } from "../lib/native/device.ts";
import { callsReport } from "../lib/present/dropin.ts";
import { errorTable, speedTable } from "../lib/present/programs.ts";
import { textTable } from "../lib/present/table.ts";
import { createRunFolder } from "../lib/results/files.ts";
import { comparisons, faultOf, formatPrograms, PROGRAMS_FILE } from "../lib/results/programs.ts";
import { usersEnvironment } from "./cli/foreground.ts";
import { chosen, EXIT, integerFlag, main } from "./cli/mod.ts";

/** A waiting process holds a context and a model, and the one that runs needs the rest. */
const BYTES_PER_PROCESS = 3.5 * 2 ** 30;

function describe(outcome: Outcome, report: boolean): string {
  const name = `${outcome.program}, ${outcome.mode}`;
  if ("failure" in outcome) return `${name}: FAILED: ${outcome.failure}`;
  const steps = timedSteps(outcome.log);
  const [middle, least, most] = [median(steps), Math.min(...steps), Math.max(...steps)].map(
    formatMs,
  );
  const calls = report && outcome.entries ? `\n${callsReport(outcome.entries)}\n` : "";
  return `${name}: ${middle} ms a step (${least} to ${most})${calls}`;
}

await main({
  name: "bench:programs",
  summary:
    "Time the programs of examples/programs/ plainly, with the drop-in and with TF32 allowed.",
  positionals: { usage: "[PROGRAM...]" },
  options: {
    python: {
      value: "FILE",
      help: "A Python with torch, transformers and cupy. Default: python3.",
    },
    rounds: { value: "N", help: "Runs of each program in each mode. Default: 1." },
    jobs: {
      value: "N",
      help:
        "Processes that start together. They are timed one at a time. Default: one per 3.5 GiB of the GPU.",
    },
    report: { help: "Also say which calls the drop-in took and passed on." },
    out: { value: "DIR", help: `Where ${PROGRAMS_FILE} goes. Default: a new folder in runs/.` },
  },
  notes: `Programs:
${Object.entries(PROGRAMS).map(([name, { title }]) => `  ${name.padEnd(9)}${title}`).join("\n")}

Exit codes: 0 done, 1 a program failed or its results changed, 2 bad input, 3 no GPU.`,
}, async ({ flags, positionals }) => {
  const programs = chosen("program", Object.keys(PROGRAMS), positionals);
  const rounds = integerFlag("--rounds", flags.rounds, { min: 1, max: 100 }) ?? 1;
  const jobs = integerFlag("--jobs", flags.jobs, { min: 1 });
  const env = usersEnvironment(), wanted = flags.python ?? "python3";
  const python = findProgram(wanted, env.PATH);
  if (!python) throw new InvalidArgumentError(`${quote(wanted)} is not a program; see --python`);
  requireGpu();
  const gpu = selectGpu(), info = describeRun(gpu, "", false);
  const { dir, file } = createRunFolder(flags.out, PROGRAMS_FILE);

  const outcomes: Outcome[] = [];
  await runPrograms(programs, {
    ...{ python, env, rounds },
    jobs: jobs ?? Math.max(1, Math.floor(gpu.memoryBytes / BYTES_PER_PROCESS)),
    onOutcome(outcome) {
      outcomes.push(outcome);
      writeAtomic(file, formatPrograms(rowsOf(outcomes, info)));
      console.error(describe(outcome, flags.report));
    },
  });

  const rows = rowsOf(outcomes, info);
  const faults = comparisons(rows).flatMap((comparison) => faultOf(comparison) ?? []);
  const trusted = comparisons(rows).filter((one) => !faultOf(one)).flatMap(Object.values);
  for (const [header, lines] of [speedTable(trusted), errorTable(rows)]) {
    if (lines.length) console.log(`\n${textTable(header, lines, 1)}`);
  }
  for (const fault of faults) console.error(`error: ${fault}`);
  if (faults.length || outcomes.some((outcome) => "failure" in outcome)) return EXIT.failed;
  console.log(`\nTo publish it: ${invocation("publish")} results ${dir}`);
});
