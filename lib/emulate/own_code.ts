// The project's own code is compiled once, and not by every process that needs it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { cached, versionOf } from "../base/cache.ts";
import { digest } from "../base/digest.ts";
import { findTool } from "../base/tools.ts";
import { fingerprint, projectTree } from "../native/build_state.ts";
import { rungNames, rungSource } from "../native/rungs.ts";
import type { Source } from "./source.ts";

/** The rung that a source is, unchanged and with none of the user's headers within reach. */
export function ownRung(
  { text, includeDir, includeDirectories, sources }: Source,
): string | undefined {
  if (includeDir !== undefined || includeDirectories?.length || sources?.length) return undefined;
  return rungNames().find((name) => rungSource(name) === text);
}

/**
 * Leaves the `outputs` of `compile` in `folder` and returns its log, from an earlier run if it can.
 * `inputs` are all that they depend on, apart from nvcc and the project's sources.
 */
export async function compileOnce(
  name: string,
  inputs: string[],
  folder: string,
  outputs: string[],
  compile: () => Promise<string>,
): Promise<string> {
  const key = digest(
    ...inputs,
    fingerprint(projectTree()),
    versionOf(findTool("nvcc")),
    JSON.stringify(Object.entries(process.env).filter(([name]) => /^NVCC_/.test(name)).sort()),
  );
  const paths = outputs.map((file) => join(folder, file));
  const { log, contents } = await cached(name, key, async () => ({
    log: await compile(),
    contents: paths.map((path) => readFileSync(path, "base64")),
  }));
  paths.forEach((path, i) => writeFileSync(path, contents[i], "base64"));
  return log;
}
