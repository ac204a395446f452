/** `explain`'s four counters beside ncu's. */
import { readFileSync } from "node:fs";
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { ToolError } from "../../lib/base/errors.ts";
import { projectPath } from "../../lib/base/paths.ts";
import { scratchDir } from "../../lib/base/scratch.ts";
import { runTool } from "../../lib/base/tools.ts";
import { readSource } from "../../lib/emulate/source.ts";
import { bindKernels } from "../../lib/workbench/binding/bind.ts";
import { requireNcu } from "../../lib/measure/profile/ncu.ts";
import type { Gpu } from "../../lib/native/device.ts";
import { EXPLAINED_SHAPE } from "../../lib/workbench/explain/explain.ts";
import { gpuHost, kernelFileIn, prepareForGpu } from "../../lib/workbench/gpu.ts";

export const NCU_NAMES = {
  globalLoadRequests: "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
  globalLoadSectors: "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
  sharedLoadWavefronts: "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
  sharedStoreWavefronts: "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
} as const;
export const COUNTERS = Object.keys(NCU_NAMES) as (keyof typeof NCU_NAMES)[];
export type Counters = Record<typeof COUNTERS[number], number>;

/** What `bench:judge counters` last read from ncu, for the tests that have no GPU. */
export const RECORDED_PATH: string = projectPath("tests", "judge", "ncu_counters.csv");

const table = <Row>(csv: string) =>
  Papa.parse<Row>(csv.trim(), { header: true, dynamicTyping: true }).data;

export function recordedCounters(): (Counters & { kernel: string })[] {
  return table(readFileSync(RECORDED_PATH, "utf8"));
}

export const countersCsv = (rows: (Counters & { kernel: string })[]): string =>
  `${Papa.unparse(rows, { newline: "\n" })}\n`;

export const TOLERANCE = 0.05;

/** The share of ncu's count by which ours differs. */
export const deviation = (ours: number, ncu: number): number =>
  ours === ncu ? 0 : (ours - ncu) / ncu;

/** Totals over the launches of one call. */
export async function ncuCounters(text: string, gpu: Gpu): Promise<Counters> {
  using scratch = scratchDir();
  const source = readSource(text);
  const [kernel] = await bindKernels(source, gpu, scratch.path);
  await prepareForGpu("counted", kernel, kernelFileIn(scratch.path));
  const kernelFile = kernelFileIn(scratch.path);
  const { command, env } = gpuHost({ device: gpu.index, kernelFile, profile: EXPLAINED_SHAPE });
  const { ok, stdout, log } = await runTool(
    [
      ...[requireNcu(), "--clock-control", "none", "--profile-from-start", "off"],
      ...["--csv", "--page", "raw", "--print-units", "base"],
      ...["--metrics", Object.values(NCU_NAMES).join(","), ...command],
    ],
    "install ncu",
    { env: { ...env, LC_ALL: "C" } },
  );
  if (!ok) throw new ToolError(`ncu failed: ${log.trim()}`);
  const [_units, ...launches] = table<Record<string, string | number>>(
    stdout.slice(stdout.indexOf('"ID"')),
  );
  const total = (name: string) =>
    launches.reduce((sum, row) => sum + Number(String(row[name]).replaceAll(",", "")), 0);
  return Object.fromEntries(COUNTERS.map((key) => [key, total(NCU_NAMES[key])])) as Counters;
}
