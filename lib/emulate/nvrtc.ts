// Compiles a bare kernel with NVRTC. That needs the toolkit, but no GPU.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError, SgemmError } from "../base/errors.ts";
import { moduleCommand } from "../base/paths.ts";
import { runCompiler } from "./confinement.ts";
import { lookUpLinkedFiles } from "./cpp/project.ts";
import { compileError } from "./diagnostics.ts";
import { includeFlags, type Source, wrapped } from "./source.ts";
import type { Request, Result } from "./nvrtc_host.ts";
import { findNvrtc, NO_TOOLKIT } from "./toolkit.ts";

/** `entry` is the kernel's mangled name. */
export interface BareLaunch {
  entry: string;
  bm: number;
  bn: number;
  threads: number;
}

/** NVRTC has printf and the maths functions built in, but none of the headers that declare them. */
const HEADERS: Record<string, string> = {
  ...Object.fromEntries(
    ["cuda_runtime.h", "cstdio", "stdio.h", "cmath", "math.h"].map((name) => [name, ""]),
  ),
  "common/rung.cuh": '#include "common/gemm.cuh"\n#include "common/tunable.cuh"\n',
};

/** Writes the PTX and the cubin to the paths given. */
export async function compileWithNvrtc(
  source: Source,
  architecture: string,
  { folder, ptx, cubin }: { folder: string; ptx: string; cubin: string },
): Promise<{ bare: BareLaunch; log: string }> {
  const nvrtc = findNvrtc();
  if (!nvrtc) throw new SgemmError(`NVRTC was not found: ${NO_TOOLKIT}`);
  const request: Request = {
    library: nvrtc.library,
    // The launch constants come back in a template's mangled name, so nothing has to run.
    source: wrapped(
      source,
      "",
      `namespace sgemm {
       template <long long, long long, long long> __device__ int workbenchLaunch;
       constexpr long long workbenchBM = BM, workbenchBN = BN, workbenchThreads = kThreads;
       constexpr void (*workbenchEntry)(Gemm) = ${source.entry};
       }`,
    ),
    names: [
      "sgemm::workbenchEntry",
      "&sgemm::workbenchLaunch<sgemm::workbenchBM, sgemm::workbenchBN, sgemm::workbenchThreads>",
    ],
    options: [
      ...[
        "-std=c++17",
        "-default-device",
        "-lineinfo",
        "--ptxas-options=-v",
        `-arch=sm_${architecture}`,
      ],
      `-I${nvrtc.includeDir}`,
      ...includeFlags(source, folder),
    ],
    headers: HEADERS,
    outputs: { PTX: ptx, CUBIN: cubin },
  };
  const requestPath = join(folder, "nvrtc.json");
  writeFileSync(requestPath, JSON.stringify(request));
  const run = await runCompiler(
    [...moduleCommand("lib/emulate/nvrtc_host.ts"), requestPath],
    folder,
  );
  // A source can crash NVRTC, and nvcc then has the last word.
  if (!run.ok) throw compileError(`NVRTC stopped: ${run.log.trim().split("\n")[0]}`, "");
  const { ok, log, names }: Result = JSON.parse(run.stdout);
  if (!ok) throw compileError(log, source.fileName, lookUpLinkedFiles(folder));

  const [bm, bn, threads] = [...names[1].matchAll(/Lx(n?\d+)E/g)].map(([, value]) => Number(value));
  if (!(bm >= 1 && bn >= 1 && threads >= 1 && threads <= 1024)) {
    throw new InvalidArgumentError(
      `${source.fileName}: BM and BN must be at least 1, and kThreads from 1 to 1024` +
        (threads > 1024 ? `, not ${threads}` : ""),
    );
  }
  return { bare: { entry: names[0], bm, bn, threads }, log };
}
