import { invocation, quote } from "../lib/base/names.ts";
import { findProgram } from "../lib/base/tools.ts";
import { buildState } from "../lib/native/build_state.ts";
import { probeDriver } from "../lib/native/device.ts";
import { dropinPath, Preload } from "../lib/native/dropin/preload.ts";
import { libraryChosen } from "../lib/native/library.ts";
import { callsReport, checksReport } from "../lib/present/dropin.ts";
import { type Ending, endLike, runInForeground, usersEnvironment } from "./cli/foreground.ts";
import { main } from "./cli/mod.ts";

const NOT_FOUND = 127;

await main({
  name: "accelerate",
  summary:
    "Run a program with the drop-in, which takes its FP32 calls to cuBLAS where it expects " +
    "to be faster.",
  positionals: { usage: "-- COMMAND...", min: 1, verbatim: true },
  options: {
    report: { help: "At the end, say which calls were taken, which were passed on, and why." },
    check: {
      help:
        "Also run a sample of the calls taken through cuBLAS and FP64, and print both errors. " +
        "Each of those waits for the GPU.",
    },
  },
  notes: `
Both print to standard error. The exit status is the program's, or ${NOT_FOUND} if there is no such program.

Example: ${invocation("accelerate")} --report -- python train.py --epochs 3`,
}, async ({ flags: { report, check }, positionals: command }) => {
  const env = usersEnvironment();
  const program = findProgram(command[0], env.PATH);
  if (!program) {
    const where = command[0].includes("/") ? "an executable file" : "a program on PATH";
    console.error(`error: ${quote(command[0])} is not ${where}`);
    return NOT_FOUND;
  }

  // A library that is built already is preloaded anyway: the command may start a job elsewhere.
  const noGpu = libraryChosen() ? undefined : probeDriver();
  if (noGpu) console.error(`warning: there is no GPU (${noGpu}), so nothing will be accelerated`);
  if (noGpu && buildState() !== "fresh") {
    return endLike(await runInForeground(program, command, env));
  }

  async function run(file: string): Promise<Ending> {
    using preload = new Preload(dropinPath(), env, { count: report, check });
    const ending = await runInForeground(file, command, preload.env);
    if (!report && !check) return ending;
    const entries = preload.entries();
    if (!entries) console.error("\nThere is no report: its temporary file was deleted.");
    if (entries && (report || !entries.length)) console.error(`\n${callsReport(entries)}`);
    if (entries?.length && check) console.error(`\n${checksReport(entries)}`);
    return ending;
  }
  return endLike(await run(program));
});
