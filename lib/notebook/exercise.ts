/** Judges what the reader has written in a lesson. */
import { todosIn } from "../emulate/source.ts";
import type { Attempt } from "../workbench/attempt.ts";
import type { Block } from "../workbench/blocks.ts";
import { countsTable } from "../workbench/explain/quantities.ts";
import { shortfallBlocks } from "../workbench/explain/report.ts";
import { missingInExercise } from "../workbench/explain/shortfalls.ts";
import { placing } from "../workbench/figures.ts";
import { locateMistake } from "../workbench/locate.ts";
import { YOUR_FILE } from "../workbench/primer/run.ts";
import { describeAttempt, faultLines, todoSentence } from "../workbench/report.ts";
import { starter, starterNames } from "../workbench/starters.ts";
import { showBlocks } from "./blocks.ts";
import { showLoads } from "./counts.ts";
import { markdown, picture, plot } from "./display.ts";
import { attemptOrRefusal } from "./workbench.ts";
import { mapDrawing } from "../workbench/pictures.ts";

/** What to say of an exercise that is as it was handed out, which is not worth compiling. */
export function untouched(source: string, handedOut: string): Block[] | undefined {
  if (source.trim() !== handedOut.trim()) return undefined;
  return [
    { prose: "Not solved yet.", lead: true },
    { prose: `${todoSentence(todosIn(source))} Write the code under each, and run the cell.` },
  ];
}

function exerciseBlocks(attempt: Attempt, rung: string): Block[] {
  const { status, counts, mend, source } = attempt;
  if (status !== "correct") return describeAttempt(attempt);
  if (!counts || !mend) {
    const prose = "Its technique was not checked, since the emulator could not count it.";
    return [...describeAttempt(attempt), { prose }];
  }
  const missing = missingInExercise(counts, rung);
  if (!missing) {
    return [
      { prose: "Solved.", lead: true },
      // The counts follow as a table.
      ...describeAttempt({ ...attempt, counts: undefined }),
      ...shortfallBlocks("What holds it back now:", mend, source),
    ];
  }
  const { evidence, at, advice } = missing;
  return [
    { prose: "Not solved yet: a right product, but not this lesson's technique.", lead: true },
    { prose: evidence },
    ...faultLines(source, { line: at?.file === source.fileName ? at.line : undefined }),
    { prose: advice },
  ];
}

/** The verdict, and for a right product its counts and one warp's loads. With a GPU it is timed. */
export async function showExercise(rung: string, source: string): Promise<void> {
  const waiting = starterNames().includes(rung) && untouched(source, starter(rung));
  if (waiting) return await showBlocks(waiting);
  const { attempt, refusal } = await attemptOrRefusal(source, {
    imitates: rung,
    fileName: YOUR_FILE,
  });
  await showBlocks(refusal ?? exerciseBlocks(attempt, rung));
  const { failure, counts, gpu } = attempt;
  if (failure?.map) await picture("Where C is wrong", mapDrawing(failure.map));
  const located = await locateMistake(attempt);
  if (located.length) await showBlocks(located);
  if (counts) {
    await markdown(countsTable([["Yours", counts]]));
    await showLoads("Your kernel", counts, counts.fmasPerByte.shared ? "shared" : "global");
  }
  const placed = gpu && placing(attempt);
  if (placed) await plot(placed.figure);
}
