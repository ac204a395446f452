import { join } from "node:path";
import { runsDir } from "../base/paths.ts";
import { unlessStopped } from "../base/stop.ts";

/**
 * Runs `work` while no other notebook uses the GPU, so that notebooks can execute side by side
 * without disturbing each other's timings. The system frees the lock of a process that dies.
 */
export async function withGpuLock<T>(work: () => Promise<T>, dir: string = runsDir()): Promise<T> {
  Deno.mkdirSync(dir, { recursive: true });
  using file = Deno.openSync(join(dir, ".gpu.lock"), { create: true, write: true });
  await unlessStopped(file.lock(true));
  return await work();
}
