/** The measurements of `deno task bench:judge`, each as a block of the manual. */
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { median } from "simple-statistics";
import { SgemmError } from "../../lib/base/errors.ts";
import { writeAtomic } from "../../lib/base/files.ts";
import { formatPercent } from "../../lib/base/numbers.ts";
import { projectPath } from "../../lib/base/paths.ts";
import { scratchDir } from "../../lib/base/scratch.ts";
import { readSource } from "../../lib/emulate/source.ts";
import { requireGpu, whyNoGpu } from "../../lib/native/device.ts";
import { libraryPath } from "../../lib/native/library.ts";
import { paragraphs } from "../../lib/present/markdown.ts";
import { markdownTable } from "../../lib/present/table.ts";
import { explain } from "../../lib/workbench/explain/explain.ts";
import { describeGpu } from "../../lib/workbench/gpu.ts";
import {
  COUNTERS,
  countersCsv,
  deviation,
  ncuCounters,
  RECORDED_PATH,
  TOLERANCE,
} from "./counters.ts";
import { UNBOUND_PROJECTS } from "./conventions.ts";
import { judgeMutation, KINDS, mutations, whyHarmless } from "./mutations.ts";
import { countedKernels, example, exampleNames } from "./subjects.ts";

export interface Measured {
  page: string;
  block: string;
  markdown: string;
  /** Other files to keep with it, by path. */
  files?: Record<string, string>;
  problems: string[];
}

type Say = (progress: string) => void;

const CORES = availableParallelism();
/** Each job runs a compiler or an emulator that uses several cores itself. */
const limit = pLimit(Math.max(2, Math.floor(CORES / 2)));
const RUNS = 3;

/** From starting Deno until the verdict is printed, and until the plot is written too. */
async function secondsToTry(name: string, files: Record<string, string>): Promise<number[]> {
  using scratch = scratchDir();
  const paths = Object.keys(files).map((each) => join(scratch.path, "project", each));
  Object.values(files).forEach((text, index) => writeAtomic(paths[index], text));
  const [script, file] = [projectPath("scripts", "try.ts"), paths[0]];
  const start = performance.now();
  const args = ["run", "-A", script, file, "--out", scratch.path];
  const child = new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
  let printed: number | undefined;
  for await (const _ of child.stdout) printed ??= performance.now();
  if (!(await child.status).success) throw new SgemmError(`try failed on ${name}`);
  return [printed!, performance.now()].map((time) => (time - start) / 1000);
}

export async function measureVerdicts(say: Say): Promise<Measured> {
  const gpu = whyNoGpu() ? undefined : describeGpu();
  if (gpu) libraryPath(); // which builds it
  const rows: string[][] = [];
  const examples = exampleNames().map((name) =>
    [`\`${name}.cu\``, { [`${name}.cu`]: example(name) }] as const
  );
  for (const [name, files] of [...examples, ...Object.entries(UNBOUND_PROJECTS)]) {
    const runs: number[][] = [];
    while (runs.length < RUNS) runs.push(await secondsToTry(name, files));
    const medians = [0, 1].map((i) => median(runs.map((run) => run[i])).toFixed(1));
    rows.push([name, ...medians]);
    say(`${name}: ${medians[0]} s`);
  }
  const machine = `${gpu?.name ?? "No GPU"}, ${CORES} cores`;
  return {
    page: "judge.md",
    block: gpu ? "seconds-gpu" : "seconds-cpu",
    markdown: markdownTable([machine, "Seconds to the verdict", "With the plot"], rows),
    problems: [],
  };
}

export async function measureMutations(count: number, seed: number, say: Say): Promise<Measured> {
  const all = mutations(seed);
  const judged = await limit.map(all.slice(0, count), async (mutation) => {
    const { status, failure } = await judgeMutation(mutation);
    say(`${mutation.name}: ${failure?.cause ?? status}`);
    const harmless = status === "correct" && whyHarmless(mutation) !== undefined;
    const caught = status === "wrong" || status === "compile-error";
    return { ...mutation, status, harmless, missed: !caught && !harmless };
  });
  const rows = KINDS.map((kind) => {
    const ofKind = judged.filter((each) => each.kind === kind);
    const having = (wanted: string) => ofKind.filter(({ status }) => status === wanted).length;
    const counts = (["harmless", "missed"] as const).map((key) =>
      ofKind.filter((each) => each[key]).length
    );
    return [
      kind,
      ...[ofKind.length, having("wrong"), having("compile-error"), ...counts].map(String),
    ];
  });
  return {
    page: "judge.md",
    block: "mutations",
    markdown: paragraphs(
      markdownTable([
        "Mutated",
        "Tried",
        "Wrong",
        "Does not compile",
        "Correct, and harmless",
        "Missed",
      ], rows),
      `These are ${judged.length} of ${all.length} mutations, drawn with seed ${seed}.`,
    ),
    problems: judged.filter(({ missed }) => missed).map(({ name, status }) => `${name}: ${status}`),
  };
}

export async function measureCounters(say: Say): Promise<Measured> {
  requireGpu();
  const gpu = describeGpu();
  const compared = await limit.map(countedKernels(), async ([kernel, text]) => {
    const ncu = await ncuCounters(text, gpu);
    const { counters: ours } = await explain(readSource(text), { gpu: gpu.name });
    say(kernel);
    return { kernel, ncu, ours };
  });
  const rows = compared.map(({ kernel, ncu, ours }) => [
    `\`${kernel}\``,
    ...COUNTERS.map((key) => {
      const [mine, theirs] = [ours[key], ncu[key]].map((count) => count.toLocaleString("en-US"));
      const off = formatPercent(100 * Math.abs(deviation(ours[key], ncu[key])), 1);
      return `${mine} / ${mine === theirs ? "same" : `${theirs} (${off})`}`;
    }),
  ]);
  const titles = [
    "Global load requests",
    "Global load sectors",
    "Shared load wavefronts",
    "Shared store wavefronts",
  ];
  return {
    page: "explain.md",
    block: "counters",
    markdown: paragraphs(
      markdownTable(["Kernel", ...titles], rows),
      `Each cell is \`explain\` / ncu, for one call at 256³ on an ${gpu.name}.`,
    ),
    files: {
      [RECORDED_PATH]: countersCsv(compared.map(({ kernel, ncu }) => ({ kernel, ...ncu }))),
    },
    problems: compared.flatMap(({ kernel, ncu, ours }) =>
      COUNTERS.filter((key) => !(Math.abs(deviation(ours[key], ncu[key])) <= TOLERANCE))
        .map((key) => `${kernel}: ${key} is ${ours[key]}, and ${ncu[key]} in ncu`)
    ),
  };
}
