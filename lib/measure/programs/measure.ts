/** Times whole steps of the example programs: plainly, with the drop-in, and with TF32 allowed. */
import { join } from "node:path";
import { median } from "simple-statistics";
import { messageOf } from "../../base/errors.ts";
import { projectPath } from "../../base/paths.ts";
import { onProcessEnd } from "../../base/process_end.ts";
import { scratchDir } from "../../base/scratch.ts";
import { type Entry, takenShare } from "../../native/dropin/ledger.ts";
import { dropinPath, type Environment, Preload } from "../../native/dropin/preload.ts";
import { type Mode, MODES, type ProgramRow } from "../../results/programs.ts";
import type { RunInfo } from "../../results/mod.ts";
import { PROGRAMS } from "./list.ts";
import { type Log, start } from "./process.ts";

const WARM_UP_STEPS = 3;
/** The loss of the eleventh step is that after ten. */
const LOSS_STEP = 10;

export interface Trial {
  program: string;
  mode: Mode;
}

export type Outcome =
  & Trial
  & ({ failure: string } | { log: Log; software: string; entries?: Entry[] });

export interface ProgramOptions {
  python: string;
  env: Environment;
  /** How many times each program is run in each mode. */
  rounds: number;
  /** How many processes may hold the GPU. Only one at a time uses it. */
  jobs: number;
  onOutcome(outcome: Outcome): void;
}

export function trialsOf(programs: readonly string[], rounds: number): Trial[] {
  return programs.flatMap((program) => {
    const modes = MODES.filter((mode) => mode !== "tf32" || PROGRAMS[program].gains);
    // Every other round is backwards, so that no mode always finds the GPU cool.
    return Array.from({ length: rounds }, (_, round) => round % 2 ? modes.toReversed() : modes)
      .flat().map((mode) => ({ program, mode }));
  });
}

async function runTogether(
  trials: Trial[],
  dropin: string,
  options: ProgramOptions,
): Promise<void> {
  using scratch = scratchDir();
  const { env } = options;
  const runs = trials.map((trial, i) => {
    const [file, ...args] = PROGRAMS[trial.program].command;
    const command = [options.python, projectPath("examples", "programs", file), ...args];
    if (trial.mode === "tf32") command.push("--tf32");
    const preload = trial.mode === "accelerated"
      ? new Preload(dropin, env, { count: true })
      : undefined;
    return {
      trial,
      preload,
      ...start(command, preload?.env ?? env, join(scratch.path, `log-${i}`)),
    };
  });
  const tidy = () => runs.forEach(({ kill, preload }) => (kill(), preload?.[Symbol.dispose]()));
  const cancel = onProcessEnd(tidy);
  try {
    await Promise.allSettled(runs.map(({ ready }) => ready));
    for (const { trial, preload, ready, release, ended, kill } of runs) {
      let outcome: Outcome;
      try {
        outcome = {
          ...trial,
          software: await ready,
          log: await release(),
          entries: preload?.entries(),
        };
      } catch (error) {
        outcome = { ...trial, failure: messageOf(error) };
      }
      // Its log is complete, and Python takes a second to tidy up.
      kill();
      await ended.catch(() => {});
      options.onOutcome(outcome);
    }
  } finally {
    tidy();
    cancel();
  }
}

export async function runPrograms(
  programs: readonly string[],
  options: ProgramOptions,
): Promise<void> {
  const trials = trialsOf(programs, options.rounds), dropin = dropinPath();
  while (trials.length) await runTogether(trials.splice(0, options.jobs), dropin, options);
}

export const timedSteps = ({ stepsMs }: Log): number[] => stepsMs.slice(WARM_UP_STEPS);

/** A row for each program and mode that has a result, with its rounds pooled. */
export function rowsOf(
  outcomes: readonly Outcome[],
  { run, date, gpu, driver, commit, sources }: RunInfo,
): ProgramRow[] {
  const done = outcomes.flatMap((outcome) => "log" in outcome ? [outcome] : []);
  const alike = (x: Trial) => (y: Trial) => x.program === y.program && x.mode === y.mode;
  return done.filter((outcome) => done.find(alike(outcome)) === outcome).map((first) => {
    const { program, mode, software, log, entries } = first;
    const steps = done.filter(alike(first)).flatMap(({ log }) => timedSteps(log));
    return {
      ...{ program, mode, stepMs: median(steps), steps: steps.length },
      ...{
        loss: log.losses.at(LOSS_STEP),
        error: log.error,
        taken: entries && takenShare(entries),
      },
      ...{ software, run, date, gpu, driver, commit, sources },
    };
  });
}
