/** What each of a rung's two changes gained. */
import { invocation } from "../base/names.ts";
import { formatTimes } from "../base/numbers.ts";
import { type Half, stepsOf } from "../measure/verify/halves.ts";
import { code, paragraphs } from "../present/markdown.ts";
import { markdownTable } from "../present/table.ts";
import { peerFinder, type Row, speedup } from "../results/mod.ts";
import { untimedList } from "./tables.ts";

export const NO_HALVES = "**The changes have not been timed apart** in any run at hand. " +
  `With a GPU, \`${invocation("bench")} --suite halves\` does that.`;

/** `rows` are those of the `halves` suite. A step that they lack has dashes. */
export function halvesTable(half: Half, rows: Row[]): string {
  const names = stepsOf(half), peer = peerFinder(rows);
  const own = rows.find((row) => row.kernel === half.rung);
  const [parent, middle, whole] = names.map((name) => own && peer(own, name));
  const tflops = (row?: Row) => row?.gflops && row.gflops / 1000;
  const gain = (row?: Row, before?: Row) => formatTimes(row && speedup(row, before));
  const settings = middle?.tuning || half.settings;
  return paragraphs(
    markdownTable(["Kernel", "Adds", "TFLOP/s", "Over the line above"], [
      [code(names[0]), "", tflops(parent), ""],
      [
        `${code(half.rung)} with ${code(settings)}`,
        half.changes[0],
        tflops(middle),
        gain(middle, parent),
      ],
      [code(half.rung), half.changes[1], tflops(whole), gain(whole, middle)],
    ]),
    untimedList(rows.filter((row) => names.includes(row.kernel))),
  );
}
