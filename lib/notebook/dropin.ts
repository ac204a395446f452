/** What the drop-in's notebook shows. Its figures are the published ones: it runs no program. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { invocation } from "../base/names.ts";
import { projectPath, PUBLISHED_DIR } from "../base/paths.ts";
import { type Call, shapeLabel, toCall } from "../base/shapes.ts";
import { forecast } from "../native/dropin/forecast.ts";
import { fenced } from "../present/markdown.ts";
import * as blocks from "../present/report/dropin.ts";
import { type ProgramRow, readPrograms } from "../results/programs.ts";
import { readyLibrary } from "./builds.ts";
import { stoppable } from "./cell.ts";
import { call, list, name } from "./checks.ts";
import { markdown, table } from "./display.ts";

function published(block: (rows: ProgramRow[]) => string): Promise<void> {
  const rows = readPrograms(PUBLISHED_DIR);
  return markdown(
    rows.length ? block(rows) : `No run of \`${invocation("bench:programs")}\` has been published.`,
  );
}

export const speeds: () => Promise<void> = stoppable(
  "dropin.speeds",
  {},
  () => published(blocks.speeds),
);
export const errors: () => Promise<void> = stoppable(
  "dropin.errors",
  {},
  () => published(blocks.errors),
);

const PROGRAMS_DIR = projectPath("examples", "programs");

/** Shows a file of examples/programs/. */
export const program: (file: string) => Promise<void> = stoppable("dropin.program", {
  file: name("program", () => readdirSync(PROGRAMS_DIR)),
}, (file) => markdown(fenced("python", readFileSync(join(PROGRAMS_DIR, file), "utf8").trimEnd())));

/** What the library's models decide on an H100 about calls such as "512x512x64 NT batch 96". */
export const decisions: (calls: (Call | number | string)[]) => Promise<void> = stoppable(
  "dropin.decisions",
  { calls: list(call) },
  async (calls) => {
    await readyLibrary();
    await table(
      ["Call", "Predicted µs", "To beat, µs", "Goes to"],
      calls.map(toCall).map((call) => {
        const { taken, autoSeconds, limitSeconds } = forecast(call);
        return [
          shapeLabel(call),
          1e6 * autoSeconds,
          1e6 * limitSeconds,
          taken ? "**us**" : "cuBLAS",
        ];
      }),
    );
  },
);
