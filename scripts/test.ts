import process from "node:process";
import { textTable } from "../lib/present/table.ts";
import { runSteps } from "../tests/runner/schedule.ts";
import { STEPS } from "../tests/runner/steps.ts";
import { formatTally, sum } from "../tests/runner/tally.ts";
import { chosen } from "./cli/flags.ts";
import { EXIT, main } from "./cli/mod.ts";

await main({
  name: "test",
  summary: "Runs the checks that need no GPU, or only the steps named. It carries on after a " +
    "failure.",
  positionals: { usage: "[STEP...]" },
  options: {
    skip: { value: "a,b", help: "Leave these steps out." },
    full: { help: "Also run the slow repeats that are otherwise skipped, such as on every rung." },
  },
  notes: `
${textTable(["Steps:", ""], STEPS.map((s) => [`  ${s.name}`, s.about]))}

Exit status: 0 nothing failed; 1 something did; 2 bad input.`,
}, async ({ flags, positionals }) => {
  // Its own, so that warnings are errors in no build of the user's.
  process.env.SGEMM_BUILD_DIR = "build-test";
  if (flags.full) process.env.SGEMM_TEST_FULL = "1";
  const wanted = chosen("step", STEPS.map(({ name }) => name), positionals, flags.skip);
  const steps = STEPS.filter(({ name }) => wanted.includes(name));

  const outcomes = await runSteps(steps, console.log);

  const counts = ["passed", "failed", "skipped", "seconds"] as const;
  const rows = outcomes.map((outcome) => [outcome.name, ...counts.map((key) => outcome[key])]);
  const total = sum(outcomes);
  console.log(`\n${textTable(["step", ...counts], rows)}\n\n${formatTally(total)}`);
  return total.failed ? EXIT.failed : EXIT.ok;
});
