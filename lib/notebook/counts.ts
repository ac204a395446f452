/** The emulator's counts in a lesson: a prediction held against them, and a rung beside its parent. */
import { formatNumber } from "../base/numbers.ts";
import { emulatedRungs } from "../emulate/emulate.ts";
import { sourceOfRung } from "../emulate/source.ts";
import { code, folded, paragraphs } from "../present/markdown.ts";
import type { Counts } from "../workbench/explain/counts.ts";
import { explain } from "../workbench/explain/explain.ts";
import { countsTable, QUANTITIES, type Quantity } from "../workbench/explain/quantities.ts";
import { warpPicture } from "../workbench/explain/warp.ts";
import { readyEmulator } from "./builds.ts";
import { markdown, picture } from "./display.ts";
import { loadsDrawing } from "../workbench/pictures.ts";

/** A prediction within this share of the count is right. */
const TOLERANCE = 0.05;

export const SPACES = ["global", "shared"] as const;
export type Space = typeof SPACES[number];

const counted = new Map<string, Counts>();

/** A rung is counted once in a notebook. */
async function countsOf(rung: string): Promise<Counts> {
  if (!counted.has(rung)) {
    await readyEmulator();
    counted.set(rung, await explain(sourceOfRung(rung)));
  }
  return counted.get(rung)!;
}

/** A miss says which way it is out and keeps the count folded, so that the reader can try again. */
function predictionVerdict(quantity: Quantity, guess: number, counts: Counts): string {
  const { title, of } = QUANTITIES[quantity];
  const count = of(counts);
  if (Number.isNaN(count)) return "**Nothing to predict.** This kernel uses no shared memory.";
  const answer = `${title}: ${formatNumber(count)}, as counted on the CPU emulator.`;
  if (Math.abs(guess - count) <= TOLERANCE * count) return `**Well predicted.** ${answer}`;
  return paragraphs(
    `**${formatNumber(guess)} is too ${
      guess > count ? "high" : "low"
    }.** Try again, or open the count.`,
    folded("The count", answer),
  );
}

export async function showPrediction(
  rung: string,
  quantity: Quantity,
  guess: number,
): Promise<void> {
  await markdown(
    Number.isNaN(guess)
      ? "**No prediction yet.** Put your number in place of `NaN`, and run the cell."
      : predictionVerdict(quantity, guess, await countsOf(rung)),
  );
}

/** For those of `kernels` that the emulator can run. */
export async function showInPlaceOfNcu(kernels: string[]): Promise<void> {
  const rungs = kernels.filter((kernel) => emulatedRungs().includes(kernel));
  if (rungs.length === 0) return;
  await readyEmulator();
  const counts = await Promise.all(rungs.map(countsOf));
  await markdown(
    "In place of ncu's counters for this GPU, here are `explain`'s counts of the sources as they " +
      "are now. They know nothing of caches, stalls or time.",
    countsTable(rungs.map((rung, i) => [code(rung), counts[i]])),
  );
}

/** Draws the two busiest loads from `space`, which are those of A and of B, if it has any. */
export async function showLoads(title: string, { loads }: Counts, space: Space): Promise<void> {
  const busiest = loads.filter(({ kind }) => kind === `${space}-load`)
    .toSorted((x, y) => y.requests - x.requests).slice(0, 2);
  const pictures = loads.filter((load) => busiest.includes(load))
    .toSorted((x, y) => x.worst.memory.localeCompare(y.worst.memory)).map(warpPicture);
  if (pictures.length === 0) {
    return await markdown(`${title}: nothing is read from ${space} memory.`);
  }
  await picture(
    `${title}: where the lanes of one warp read ${space} memory.`,
    loadsDrawing(title, pictures),
  );
}

/** The counts and one warp's loads, for the parent if there is one and then for the rung. */
export async function showBeforeAndAfter(rungs: string[], space: Space): Promise<void> {
  await readyEmulator();
  const counts = await Promise.all(rungs.map(countsOf));
  await markdown(countsTable(rungs.map((rung, i) => [code(rung), counts[i]])));
  for (const [i, rung] of rungs.entries()) {
    const when = rungs.length === 1 ? "" : ["Before, in ", "After, in "][i];
    await showLoads(`${when}${rung}`, counts[i], space);
  }
}
