// The winners that `tune` saved, one file for each GPU and rung, and their use by `bench --tuned`.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { InvalidArgumentError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { invocation } from "../../base/names.ts";
import { OutputDirectory } from "../../base/output_directory.ts";
import { runsDir } from "../../base/paths.ts";
import { addVariants, type Variant } from "../../measure/bench/variants.ts";
import { selectGpu } from "../../native/device.ts";
import { rungNames } from "../../native/rungs.ts";
import { parametersOf } from "./sweep.ts";

export interface Winner {
  version: 1;
  gpu: string;
  rung: string;
  /** Such as "BM=64 BN=256". */
  settings: string;
  /** The shape that it won at, such as "4096x4096x4096". */
  shape: string;
}

export function winnerPath(gpu: string, rung: string): string {
  const root = process.env.SGEMM_TUNED || join(runsDir(), "tuned");
  return join(root, gpu.replace(/\W+/g, "-"), `${rung}.json`);
}

export function saveWinner(winner: Winner): string {
  const path = winnerPath(winner.gpu, winner.rung);
  new OutputDirectory("tune", dirname(path)).addFile(
    basename(path),
    `${JSON.stringify(winner, null, 2)}\n`,
  );
  return path;
}

/** The saved settings of each rung that has been tuned on this GPU. */
export function savedSettings(gpu: string): Map<string, string> {
  const rungs = rungNames().filter((rung) => fs.existsSync(winnerPath(gpu, rung)));
  return new Map(rungs.map((rung) => {
    const path = winnerPath(gpu, rung);
    const bad = (why: string) => new InvalidArgumentError(`${path} ${why}; tune ${rung} again`);
    let winner: Partial<Winner> | null;
    try {
      winner = JSON.parse(readText(path));
    } catch {
      throw bad("is not JSON");
    }
    const settings = winner?.version === 1 ? winner.settings : undefined;
    if (typeof settings !== "string" || !/^\w+=\d+( \w+=\d+)*$/.test(settings)) {
      throw bad('has no version-1 settings such as "BM=64 BN=128"');
    }
    const gone = settings.split(" ").map((item) => item.split("=")[0])
      .find((name) => !parametersOf(rung).has(name));
    if (gone) throw bad(`sets ${gone}, which the rung does not have`);
    return [rung, settings];
  }));
}

/** Registers the current GPU's saved winners, each as one more kernel whose parent is its rung. */
export async function loadTuned(): Promise<Variant[]> {
  const gpu = selectGpu();
  const winners = [...savedSettings(gpu.name)]
    .map(([rung, settings]) => ({ name: `${rung}_tuned`, rung, settings }));
  if (winners.length === 0) {
    throw new InvalidArgumentError(
      `nothing is tuned for ${gpu.name}: run ${invocation("tune")} first`,
    );
  }
  await addVariants(winners, gpu);
  return winners;
}
