import { OutOfMemoryError } from "../../base/errors.ts";
import { type Gpu, measureCeilings, systemInfo } from "../../native/device.ts";
import { newRunId, type RunInfo } from "../../results/mod.ts";
import { stamp } from "../../results/provenance.ts";

/** Where and with what a run is measured. */
export function describeRun(gpu: Gpu, label: string, l2Flush: boolean): RunInfo {
  const system = systemInfo();
  const now = new Date();
  return {
    run: newRunId(now),
    ...stamp(now),
    label,
    gpu: gpu.name,
    computeCapability: (gpu.computeCapability / 10).toFixed(1),
    driver: system.driver ?? "",
    cuda: system.cudaRuntime,
    cublas: system.cublas,
    l2Flush,
  };
}

/** They take 512 MiB. A GPU without that much free can still measure small problems. */
export function ceilingsOfRun(): Partial<RunInfo> {
  try {
    const { copyGBs, ffmaGflops, tf32Gflops, fp16Gflops } = measureCeilings();
    return {
      ceilingCopyGbps: copyGBs,
      ceilingFfmaGflops: ffmaGflops,
      ceilingTf32Gflops: tf32Gflops ?? undefined,
      ceilingFp16Gflops: fp16Gflops ?? undefined,
    };
  } catch (error) {
    if (error instanceof OutOfMemoryError) return {};
    throw error;
  }
}
