/** A rung compiled with other settings, and added to the library as one more kernel. */
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { digest } from "../../base/digest.ts";
import { messageOf, SgemmError } from "../../base/errors.ts";
import { makeAtomic } from "../../base/files.ts";
import { buildDir } from "../../base/paths.ts";
import { compilePlugin } from "../../emulate/compile.ts";
import { sourceOfRung } from "../../emulate/source.ts";
import type { Gpu } from "../../native/device.ts";
import { native } from "../../native/library.ts";
import { sourcesDigest } from "../../results/mod.ts";

export interface Variant {
  /** Such as "v4_2dtile_tuned". */
  name: string;
  rung: string;
  /** Such as "BM=64 BN=256". */
  settings: string;
}

/** Where the rung with these settings is kept once compiled from today's sources. */
export function pluginPath(rung: string, settings: string, computeCapability: number): string {
  const key = digest(`${settings} ${computeCapability}`, sourcesDigest());
  return join(buildDir(), "workbench", `${rung}-${key}.so`);
}

async function compiled({ rung, settings }: Variant, { computeCapability }: Gpu): Promise<string> {
  const path = pluginPath(rung, settings, computeCapability);
  const compile = (draft: string) =>
    compilePlugin(sourceOfRung(rung), computeCapability, draft, settings);
  try {
    if (!existsSync(path)) await makeAtomic(path, compile);
    return path;
  } catch (cause) {
    throw new SgemmError(`cannot compile ${rung} with ${settings}: ${messageOf(cause)}`, { cause });
  }
}

/** Each one's parent is its rung. If one does not compile, none is added. */
export async function addVariants(variants: readonly Variant[], gpu: Gpu): Promise<void> {
  const paths = await pLimit(availableParallelism()).map(variants, (each) => compiled(each, gpu));
  for (const [i, { name, rung, settings }] of variants.entries()) {
    native().sgemm_add_plugin(name, paths[i], `${rung} with ${settings}`, "");
  }
}
