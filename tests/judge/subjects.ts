/** The kernels that the judge and `explain` are measured on. */
import { readFileSync } from "node:fs";
import { projectPath } from "../../lib/base/paths.ts";
import { kernelsIn, rungNames, rungSource } from "../../lib/native/rungs.ts";
import { solution, starterNames } from "../../lib/workbench/starters.ts";
import { withSettings } from "../../lib/workbench/tune/file.ts";

const EXAMPLES = projectPath("examples", "kernels");

export const example = (name: string): string => readFileSync(`${EXAMPLES}/${name}.cu`, "utf8");
export const ladderStep = (name: string): string =>
  readFileSync(projectPath("examples", "ladder", `${name}.cu`), "utf8");
export const exampleNames = (): string[] => kernelsIn(EXAMPLES);
export const rungsUpToV7d = (): string[] => rungNames().filter((name) => name < "v8");

/** Other tiles make other machine code. The rules of counting were not fitted to these. */
const VARIANTS: [string, string][] = [
  ["whole_program", "TILE=8"],
  ["whole_program", "TILE=32"],
  ["whole_tiles", "SIDE=64 STEP=16"],
  ["whole_tiles", "SIDE=64 PATCH=4"],
  ["bank_conflicts", "PITCH=33"],
  ["bank_conflicts", "PITCH=36"],
  ["pipeline", "FLOATS=1"],
  ["pipeline", "FLOATS=4"],
];

/** Each kernel's text, by its name in the manual. */
export function countedKernels(): Map<string, string> {
  return new Map([
    ...rungsUpToV7d().map((name): [string, string] => [name, rungSource(name)]),
    ...starterNames().map((name): [string, string] => [`solution ${name}`, solution(name)]),
    ...exampleNames().map((name): [string, string] => [name, example(name)]),
    ...VARIANTS.map((
      [name, settings],
    ): [string, string] => [`${name} ${settings}`, withSettings(example(name), settings)]),
  ]);
}
