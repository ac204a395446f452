// Runs a whole CUDA program, from its own `main`, on the emulator.
import { explainSeen, explainStop, type Fault } from "../../emulate/faults.ts";
import type { Outcome, Run } from "../../emulate/machine.ts";
import { makeProblem } from "../../emulate/problem.ts";
import { calledSource } from "../../emulate/source.ts";
import { withoutComments } from "../../native/rungs.ts";
import { DEFAULT_SECONDS } from "../attempt.ts";
import { type Block, nothingRun } from "../blocks.ts";
import { printedLines } from "../report.ts";
import { compiledAnd, faultBlocks, YOUR_FILE } from "./run.ts";

const MOST_PRINTED_LINES = 80;

/** C++ may not call `main` by that name. Its status comes back as the one element of C. */
const CALL_MAIN = `int programMain(int, char**) asm("main");
  char programName[] = "program", *programArguments[] = {programName, nullptr};
  const float programStatus = programMain(1, programArguments);
  cudaMemcpy(C, &programStatus, sizeof programStatus, cudaMemcpyHostToDevice)`;

/** The exit status, or the mistake that the emulator saw. */
function endOf(outcome: Outcome<Run>): number | Fault {
  if (outcome.kind === "refused") return { cause: "unchecked", evidence: outcome.reason };
  if (outcome.kind === "done") {
    return outcome.finding ? explainSeen(outcome.finding, YOUR_FILE) : outcome.got[0];
  }
  const fault = explainStop(outcome, YOUR_FILE);
  const exit = /^The host code called exit\((-?\d+)\)/.exec(fault.evidence);
  return exit ? Number(exit[1]) : fault;
}

/** What the program printed and how it ended. A wrong program is not an error. */
export async function runProgram(text: string): Promise<Block[]> {
  const source = calledSource(text, YOUR_FILE, CALL_MAIN);
  if (!/\bmain\s*\([^)]*\)\s*(?:try\s*)?\{/.test(withoutComments(source.text))) {
    return nothingRun("A program needs a function int main().");
  }
  return await compiledAnd(source, async (emulator) => {
    const machine = emulator(DEFAULT_SECONDS);
    // All that a process printed has arrived only once it has ended.
    const end = endOf(
      await machine.run(makeProblem({ m: 1, n: 1, k: 1 }), "fp32")
        .finally(() => machine[Symbol.asyncDispose]()),
    );
    const printed = printedLines(machine.printed + machine.complained, MOST_PRINTED_LINES);
    return [
      printed ? { fixed: printed } : { prose: "It printed nothing." },
      ...typeof end === "number"
        ? [{ prose: `It ran on the CPU emulator, and ended with status ${end}.` }]
        : faultBlocks("The program has a mistake.", end, source),
    ];
  });
}
