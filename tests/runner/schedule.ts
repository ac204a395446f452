/** Runs steps in order, and some beside another, on the time that they would leave idle. */
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "../../lib/base/scratch.ts";
import type { Output } from "./commands.ts";
import type { Tally } from "./tally.ts";

export interface Step {
  name: string;
  about: string;
  /** A step with no tight time limits, during which this one runs if both are wanted. */
  beside?: string;
  run(output: Output): Promise<Tally>;
}

export type Outcome = Tally & { name: string; seconds: number };

const heading = ({ name, about }: Step) => `\n=== ${name}: ${about}`;

async function timed({ name, run }: Step, output: Output): Promise<Outcome> {
  const start = performance.now();
  return { name, ...await run(output), seconds: Math.round((performance.now() - start) / 1000) };
}

/** Runs steps one at a time, and keeps what they print for later. */
async function quietly(steps: readonly Step[]): Promise<{ outcome: Outcome; text: string }[]> {
  using scratch = scratchDir();
  const held = [];
  for (const step of steps) {
    const log = join(scratch.path, step.name);
    const file = openSync(log, "a");
    const outcome = await timed(step, file).finally(() => closeSync(file));
    held.push({ outcome, text: `${heading(step)}\n${readFileSync(log, "utf8")}`.trimEnd() });
  }
  return held;
}

export async function runSteps(
  steps: readonly Step[],
  print: (text: string) => void,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const step of steps.filter(({ beside }) => !steps.some(({ name }) => name === beside))) {
    print(heading(step));
    const [outcome, held] = await Promise.all([
      timed(step, "inherit"),
      quietly(steps.filter(({ beside }) => beside === step.name)),
    ]);
    for (const { text } of held) print(text);
    outcomes.push(outcome, ...held.map(({ outcome }) => outcome));
  }
  return outcomes;
}
