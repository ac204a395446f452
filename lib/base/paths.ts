/** Where the project's files are, in a checkout and in an installed package. */
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { digest } from "./digest.ts";

/** False in an installed package, which is compiled into dist/ and must never be written to. */
export const IS_CHECKOUT: boolean = import.meta.url.endsWith(".ts");

const CODE_ROOT = resolve(fileURLToPath(import.meta.url), "../../..");

/** The folder that holds kernels/, native/ and results/. */
export const ROOT: string = IS_CHECKOUT ? CODE_ROOT : dirname(CODE_ROOT);

/** The command line that runs a module of the project, named from its root, in a child. */
export function moduleCommand(module: string): string[] {
  const file = join(CODE_ROOT, IS_CHECKOUT ? module : module.replace(/\.ts$/, ".js"));
  if (!("Deno" in globalThis)) return [process.execPath, file];
  const config = IS_CHECKOUT ? ["--config", projectPath("deno.json")] : [];
  return [process.execPath, "run", "-A", ...config, file];
}

/** A path inside the project. */
export function projectPath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

/** The published run. */
export const PUBLISHED_DIR: string = projectPath("results");

export const NOTEBOOKS_DIR: string = projectPath("notebooks");

export function notebookPath(name: string): string {
  return projectPath("notebooks", `${name}.ipynb`);
}

/** Where an installed package keeps what it builds. */
export function cacheDir(): string {
  const { SGEMM_CACHE, XDG_CACHE_HOME } = process.env;
  return SGEMM_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "sgemm-ladder");
}

/** The CMake build folder. Each installed copy has its own, since CMake ties it to the sources. */
export function buildDir(): string {
  if (IS_CHECKOUT) return resolve(ROOT, process.env.SGEMM_BUILD_DIR || "build");
  return join(cacheDir(), `build-${digest(ROOT)}`);
}

/** The folder in which each run gets a folder of its own. */
export function runsDir(): string {
  return join(IS_CHECKOUT ? ROOT : process.cwd(), "runs");
}
