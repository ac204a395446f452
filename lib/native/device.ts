/** The machine's GPUs, and what can be measured about the current one. */
import { InvalidArgumentError, NoGpuError } from "../base/errors.ts";
import { checkInteger } from "../base/integers.ts";
import { ask, driverInstalled, libraryChosen, native } from "./library.ts";
import { functionsOf } from "./open.ts";

export interface Gpu {
  index: number;
  name: string;
  uuid: string;
  pciBusId: string;
  /** 90 for an H100. */
  computeCapability: number;
  smCount: number;
  memoryBytes: number;
  l2Bytes: number;
  sharedBytesPerBlock: number;
  sharedBytesPerSm: number;
  maxSmClockMhz: number;
  maxMemoryClockMhz: number;
}

export interface SystemInfo {
  version: string;
  cudaRuntime: string;
  cudaDriver: string | null;
  driver: string | null;
  cublas: string;
  architectures: string;
  noGpu: string | null;
  current: number | null;
  devices: Gpu[];
}

export interface Ceilings {
  copyGBs: number;
  ffmaGflops: number;
  tf32Gflops: number | null;
  fp16Gflops: number | null;
}

export function systemInfo(): SystemInfo {
  return ask((library) => library.sgemm_system_info());
}

/** Why the driver offers no GPU, or undefined if it offers one. It needs no build of the library. */
export function probeDriver(): string | undefined {
  if (!driverInstalled()) return "no NVIDIA driver is installed";
  const [STUB_LIBRARY, NO_DEVICE] = [34, 100];
  const { cuInit } = functionsOf("libcuda.so.1", {
    cuInit: { parameters: ["u32"], result: "i32" },
  });
  const status = cuInit(0);
  if (status === STUB_LIBRARY) return "no NVIDIA driver is installed";
  if (status === NO_DEVICE) return "no CUDA device is visible";
  return status ? `CUDA could not start: cuInit returned ${status}` : undefined;
}

/** Why no GPU can be used, or undefined if one can. Without one, nothing is built to ask. */
export function whyNoGpu(): string | undefined {
  const reason = libraryChosen() ? undefined : probeDriver();
  return reason ?? systemInfo().noGpu ?? undefined;
}

/** Throws a NoGpuError unless a GPU can be used. */
export function requireGpu(): void {
  const reason = whyNoGpu();
  if (reason) throw new NoGpuError(/\bGPU\b/.test(reason) ? reason : `no GPU: ${reason}`);
}

/** Makes a GPU the one that later calls use. With no index, it describes the current one. */
export function selectGpu(index?: number): Gpu {
  if (index !== undefined) checkInteger("device", index);
  requireGpu();
  const { devices, current } = systemInfo();
  const gpu = devices[index ?? current ?? 0];
  if (!gpu) {
    const present = devices.map(({ index, name }) => `${index} (${name})`).join(", ");
    throw new InvalidArgumentError(`there is no device ${index}; this machine has ${present}`);
  }
  if (gpu.index !== current) native().sgemm_set_device(gpu.index);
  return gpu;
}

/** Runs `action` on a GPU, then returns to the one that was current. */
export async function withGpu<T>(
  index: number | undefined,
  action: (gpu: Gpu) => Promise<T>,
): Promise<T> {
  const before = selectGpu();
  if (index === undefined || index === before.index) return await action(before);
  try {
    return await action(selectGpu(index));
  } finally {
    native().sgemm_set_device(before.index);
  }
}

export function memoryInfo(): { freeBytes: number; totalBytes: number; workspaceBytes: number } {
  return ask((library) => library.sgemm_memory_info());
}

/** False once a fault has left the GPU unusable to this process. */
export function gpuResponds(): boolean {
  try {
    native().sgemm_synchronize();
    return true;
  } catch {
    return false;
  }
}

export function measureCeilings(): Ceilings {
  return ask((library) => library.sgemm_ceilings());
}

/** For each cuBLAS baseline, how its arithmetic differs from its name, or null if it does not. */
export function baselineFaults(): Record<string, string | null> {
  return ask((library) => library.sgemm_check_baselines());
}

/** The rungs that `auto` would try on this GPU, best first. */
export function autoRanking(gpu: Gpu, { m, n, k }: { m: number; n: number; k: number }): string[] {
  return ask((library) =>
    library.sgemm_auto_ranking(gpu.computeCapability, gpu.smCount, gpu.sharedBytesPerBlock, m, n, k)
  );
}

/** The GPU that calls will use, or undefined if there is none. */
export function findGpu(): Gpu | undefined {
  return whyNoGpu() ? undefined : selectGpu();
}
