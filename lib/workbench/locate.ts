// Finds the gap of a starter that holds a mistake, where the judge could name no line.
import { type Attempt, attemptKernel } from "./attempt.ts";
import type { Block } from "./blocks.ts";
import { faultLines } from "./report.ts";
import { openTodos, starter, starterNames, withEachGapSolved } from "./starters.ts";

/** The smallest problem, since only the verdict is wanted. */
const ONLY_JUDGED = { cpu: true, shape: 1 };

/** Puts the solution into one gap at a time. It says nothing unless that makes the kernel right. */
export async function locateMistake({ source, failure }: Attempt): Promise<Block[]> {
  const { text, imitates = "" } = source;
  if (!failure || failure.line !== undefined || failure.cause === "endless") return [];
  if (!starterNames().includes(imitates) || openTodos(text, starter(imitates)).length) return [];
  for (const { line, text: mended } of withEachGapSolved(text, imitates)) {
    if ((await attemptKernel(mended, { ...ONLY_JUDGED, imitates })).status !== "correct") continue;
    return [
      { prose: `Look under line ${line}.`, lead: true },
      ...faultLines(source, { line }),
      { prose: "With our lines there, and yours everywhere else, the kernel is right." },
    ];
  }
  return [];
}
