/** The calls of the primer, as cells get them. They run on the emulator, with or without a GPU. */
import * as program from "../workbench/primer/program.ts";
import { PUZZLES } from "../workbench/primer/puzzles.ts";
import { judgePuzzle } from "../workbench/primer/solve.ts";
import { puzzleStarter } from "../workbench/starters.ts";
import { showBlocks } from "./blocks.ts";
import { readyEmulator } from "./builds.ts";
import { stoppable } from "./cell.ts";
import { name, options, text } from "./checks.ts";
import { markdown } from "./display.ts";
import { untouched } from "./exercise.ts";
import { excerptListing, type Range } from "./source.ts";

/** Compiles a whole program and runs its `main`. Shows what it prints, and any mistake in it. */
export const runProgram: (source: string) => Promise<void> = stoppable(
  "runProgram",
  { source: text },
  async (source) => {
    await readyEmulator();
    await showBlocks(await program.runProgram(source));
  },
);

/** Judges an answer to one of the puzzles in kernels/starters/primer/. */
export const puzzle: (name: string, source: string) => Promise<void> = stoppable(
  "puzzle",
  { name: name("puzzle", () => Object.keys(PUZZLES)), source: text },
  async (name, source) => {
    const waiting = untouched(source, puzzleStarter(name));
    if (!waiting) await readyEmulator();
    await showBlocks(waiting ?? await judgePuzzle(name, source));
  },
);

/** Shows a file under kernels/, or the definition in it whose first line contains `from`. */
export const showSource: (file: string, range?: Range) => Promise<void> = stoppable(
  "showSource",
  { file: text, options: options({ from: text, to: text }) },
  async (file, range = {}) => await markdown(excerptListing([file], range)),
);
