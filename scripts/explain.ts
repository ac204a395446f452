import { invocation, oneOf } from "../lib/base/names.ts";
import { PLAYED_GPUS } from "../lib/emulate/gpus.ts";
import { readSource, type Source, sourceOfRung } from "../lib/emulate/source.ts";
import { rungNames } from "../lib/native/rungs.ts";
import { asNamed, blocksText } from "../lib/workbench/blocks.ts";
import { explain } from "../lib/workbench/explain/explain.ts";
import { describeCounts, drawnLine, shortfallBlocks } from "../lib/workbench/explain/report.ts";
import { formatWarp, warpPicture } from "../lib/workbench/explain/warp.ts";
import { readKernelFile } from "../lib/workbench/kernel_file.ts";
import {
  applyLimits,
  BUILD_OPTIONS,
  MEMORY_LIMIT_OPTION,
  namesFile,
  parseBuildFlags,
  sayBuilding,
} from "./cli/kernel_file.ts";
import type { Flags } from "./cli/command.ts";
import { exitOnInterrupt, main } from "./cli/mod.ts";

function sourceNamed(typed: string, flags: Flags<typeof BUILD_OPTIONS>): Source {
  if (!namesFile(typed)) return sourceOfRung(oneOf("rung", typed, rungNames()));
  const file = { ...readKernelFile(typed, flags.call), ...parseBuildFlags(flags) };
  return readSource(file.text, file);
}

await main({
  name: "explain",
  summary: "Count what each line of a kernel asks of global and shared memory, draw one warp's " +
    "access, and name the first thing to mend. It needs no GPU, and predicts no time.",
  positionals: { usage: "FILE.cu|RUNG", min: 1, max: 1 },
  options: {
    shape: { value: "MxNxK", help: "The problem to count. Default: 256x256x256." },
    gpu: {
      value: "NAME",
      help: `The GPU to compile for: ${
        PLAYED_GPUS.map(({ name }) => name).join(", ")
      }. Default: H100.`,
    },
    ...BUILD_OPTIONS,
    "memory-limit": MEMORY_LIMIT_OPTION,
    json: { help: "Print the counts as JSON." },
  },
  notes: `  ${invocation("explain")} v0_naive
  ${invocation("explain")} my.cu --gpu T4

The file runs as your own program, with your rights.
Exit codes: 0 counted, 1 does not compile or stops, 2 bad input, 3 the emulator cannot run it.`,
}, async ({ flags, positionals: [typed] }) => {
  const source = sourceNamed(typed, flags);
  applyLimits(flags["memory-limit"]);
  exitOnInterrupt();
  const found = await explain(source, {
    shape: flags.shape,
    gpu: flags.gpu,
    onBuilding: sayBuilding,
  });
  console.log(
    flags.json ? JSON.stringify(found) : [
      blocksText(asNamed(source, describeCounts(found, source))),
      formatWarp(warpPicture(drawnLine(found))),
      blocksText(asNamed(source, shortfallBlocks("Mend first:", found.mend, source))),
    ].join("\n\n"),
  );
});
