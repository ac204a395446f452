import { readFileSync } from "node:fs";
import { oneOf } from "../lib/base/names.ts";
import { SgemmError } from "../lib/base/errors.ts";
import { writeAtomic } from "../lib/base/files.ts";
import { projectPath } from "../lib/base/paths.ts";
import { buildEmulator } from "../lib/emulate/emulator.ts";
import { markers, withBlock } from "../lib/present/report/blocks.ts";
import {
  measureCounters,
  type Measured,
  measureMutations,
  measureVerdicts,
} from "../tests/judge/bench.ts";
import { measureGrading } from "../tests/judge/grading.ts";
import { sayBuilding } from "./cli/kernel_file.ts";
import { EXIT, exitOnInterrupt, integerFlag, main } from "./cli/mod.ts";

const PARTS = {
  verdicts: "the seconds that try takes on each file of examples/kernels/, with the GPU if any",
  mutations: "whether a rung with one mistake is ever called correct",
  grading: "the seconds that grade takes on a class of 100, with no GPU",
  counters: "explain's counters beside ncu's, which needs a GPU",
};
const MUTATIONS = 240;

function record({ page, block, markdown, files = {} }: Measured): void {
  const path = projectPath("docs", page);
  const fresh = withBlock(readFileSync(path, "utf8"), block, markdown);
  if (!fresh) throw new SgemmError(`${path} needs one pair of ${markers(block).join(" and ")}`);
  for (const [file, text] of Object.entries({ ...files, [path]: fresh })) writeAtomic(file, text);
}

await main({
  name: "bench:judge",
  summary: "Measure the judge, explain and grade themselves.",
  positionals: { usage: "PART...", min: 1 },
  options: {
    count: { value: "N", help: `How many mutations. Default: ${MUTATIONS}.` },
    seed: { value: "N", help: "Which mutations. Default: 1." },
    write: { help: "Put the figures into the manual." },
  },
  notes: `Parts:
${Object.entries(PARTS).map(([name, about]) => `  ${name.padEnd(11)}${about}`).join("\n")}

Exit codes: 0 measured, 1 a mutation got away, a grade is wrong or a counter is over 5% out,
2 bad input, 3 no GPU.`,
}, async ({ flags, positionals }) => {
  const parts = positionals.map((part) => oneOf("part", part, Object.keys(PARTS)));
  const count = integerFlag("--count", flags.count, { min: 1 }) ?? MUTATIONS;
  const seed = integerFlag("--seed", flags.seed) ?? 1;
  exitOnInterrupt();
  await buildEmulator(sayBuilding);
  const measures: Record<string, () => Promise<Measured>> = {
    verdicts: () => measureVerdicts(console.error),
    mutations: () => measureMutations(count, seed, console.error),
    grading: measureGrading,
    counters: () => measureCounters(console.error),
  };
  let failed = false;
  for (const part of parts) {
    const measured = await measures[part]();
    console.log([measured.markdown, ...measured.problems.map((each) => `FAIL ${each}`)].join("\n"));
    if (flags.write) record(measured);
    failed ||= measured.problems.length > 0;
  }
  return failed ? EXIT.failed : EXIT.ok;
});
