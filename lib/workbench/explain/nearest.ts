// Which of our rungs a kernel is most like.
import type { Source } from "../../emulate/source.ts";
import { withoutComments } from "../../native/rungs.ts";
import type { Counts } from "./counts.ts";
import { missingTechnique } from "./shortfalls.ts";

/** From the top down: each rung, with the others whose techniques a kernel must also show. */
const ON_CUDA_CORES = [
  ["v6b_ptx"],
  ["v6_warptile", "v5_vectorize"],
  ["v5_vectorize"],
  ["v4_2dtile"],
  ["v3_1dtile"],
  ["v2_smem"],
  ["v1b_cacheblock"],
  ["v1_coalesce"],
  ["v0_naive"],
];

function onTensorCores({ gate }: Source, { mmaSync, asyncCopies }: Counts["uses"]): string {
  if (gate === "fp32") return "v9_tf32x3";
  if (mmaSync) return "v7d_mma";
  if (asyncCopies) return "v7c_wmma_async";
  return gate === "tf32" ? "v7b_wmma_tf32" : "v7_wmma";
}

/** The rung that it says it imitates, or else the highest whose technique its counts show. */
export function nearestRung(source: Source, counts: Counts | undefined): string | undefined {
  if (source.imitates) return source.imitates;
  if (!counts) {
    if (!/wgmma/.test(withoutComments(source.text))) return undefined;
    return source.gate === "fp32" ? "v9b_fp16x3" : "v8_wgmma";
  }
  if (counts.uses.tensorCores) return onTensorCores(source, counts.uses);
  return ON_CUDA_CORES.find((rungs) => rungs.every((rung) => !missingTechnique(counts, rung)))![0];
}
