/** Whether the GPU's memory holds a problem. */
import { formatBytes } from "../../base/numbers.ts";
import { type Call, shapeLabel } from "../../base/shapes.ts";
import { type Gpu, memoryInfo } from "../../native/device.ts";

/** A, B and C in FP32, the product and its magnitude in FP64, and copies of C. */
function bytesFor({ m, n, k, batch = 1, beta }: Call, baselines: number): number {
  const copies = baselines + (beta ? 1 : 0);
  return batch * (4 * (m * k + k * n + m * n) + (16 + 4 * copies) * m * n);
}

/**
 * Why a problem cannot be held beside the results of so many baselines, or undefined if it may be.
 * Guard zones and a rung's workspace come on top, and are found wanting only when it runs.
 */
export function whyTooLarge(shape: Call, baselines: number, gpu: Gpu): string | undefined {
  const { freeBytes, workspaceBytes } = memoryInfo();
  const [needed, free] = [bytesFor(shape, baselines), freeBytes + workspaceBytes];
  if (needed <= free) return undefined;
  return `${shapeLabel(shape)} is too large: with its FP64 reference it needs at least ` +
    `${formatBytes(needed)}, and ${gpu.name} has ${formatBytes(free)} free`;
}
