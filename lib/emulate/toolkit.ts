// Where the CUDA toolkit is, found as the build finds it: by its nvcc.
import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { SgemmError } from "../base/errors.ts";
import { projectPath, ROOT } from "../base/paths.ts";
import { scratchDir } from "../base/scratch.ts";
import { findTool } from "../base/tools.ts";
import { factsIn, withoutComments } from "../native/rungs.ts";

export const NO_TOOLKIT = "install CUDA 12 or later, or use scripts/run";

export function requireNvcc(): string {
  const nvcc = findTool("nvcc");
  if (!nvcc) throw new SgemmError(`nvcc was not found: ${NO_TOOLKIT}`);
  return nvcc;
}

let rootLink: string | undefined;

/** nvcc splits a path at a comma and hands it to a shell, so such a project goes by a link. */
function withPlainRoot(arg: string): string {
  if (!/[,'"$`\\]/.test(ROOT)) return arg;
  if (!rootLink) symlinkSync(ROOT, rootLink = join(scratchDir().path, "project"));
  return arg.replace(`${ROOT}/`, `${rootLink}/`);
}

/** The directories of our own CUDA and C++, as nvcc is given them. */
export function listProjectSourceDirectories(): string[] {
  return ["kernels", "native"].map((name) => withPlainRoot(projectPath(name)));
}

export function nvccCommand(...args: string[]): string[] {
  return [requireNvcc(), "-std=c++17", "-Wno-deprecated-gpu-targets", ...args.map(withPlainRoot)];
}

export interface Nvrtc {
  library: string;
  /** Holds cuda_fp16.h and mma.h. */
  includeDir: string;
}

export function findNvrtc(): Nvrtc | undefined {
  const nvcc = findTool("nvcc");
  if (!nvcc) return undefined;
  const root = dirname(dirname(realpathSync(nvcc)));
  // NVIDIA's and conda's layouts, then Debian's.
  const within = (...dirs: string[]) => dirs.map((dir) => join(root, dir)).filter(existsSync);
  const [library] = within("targets/x86_64-linux/lib", "lib64", "lib", "lib/x86_64-linux-gnu")
    .flatMap((dir) =>
      readdirSync(dir).filter((file) => /^libnvrtc\.so\.\d+$/.test(file)).map((f) => join(dir, f))
    );
  const includeDir = within("targets/x86_64-linux/include", "include")[0];
  return library && includeDir ? { library, includeDir } : undefined;
}

/** Only code that needs sm_90a gets it, since that target stops checking static shared memory. */
export function architecture(computeCapability: number, source: string): string {
  const needsHopper = factsIn(source)?.needs === "sm_90a" ||
    /wgmma|setmaxnreg/.test(withoutComments(source));
  return computeCapability === 90 && needsHopper ? "90a" : String(computeCapability);
}
