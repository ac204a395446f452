/** Which sources a run measured. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { digest } from "../base/digest.ts";
import { ROOT } from "../base/paths.ts";

/** What decides a kernel's results and speed: the rungs, what they include, and the core. */
const MEASURED = /^(kernels\/(?!starters\/)|native\/core\/).*\.(cuh?|cpp|h)$/;

/** A digest of the kernel sources. The prefix keeps a spreadsheet from taking it for a number. */
export function sourcesDigest(root: string = ROOT): string {
  const filesIn = (dir: string) =>
    readdirSync(join(root, dir), { recursive: true }).map((name) => `${dir}/${name}`);
  const names = ["kernels", "native"].flatMap(filesIn).filter((name) => MEASURED.test(name)).sort();
  return `sha256:${digest(...names.flatMap((name) => [name, readFileSync(join(root, name))]))}`;
}

/** SGEMM_COMMIT, else the checkout's commit ("-dirty" if edited), else a package's, else "". */
export function currentCommit(root: string = ROOT): string {
  if (process.env.SGEMM_COMMIT) return process.env.SGEMM_COMMIT;
  // Without this test, git would describe whatever repository the package is installed in.
  if (existsSync(join(root, ".git"))) {
    const describe = ["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"];
    const git = spawnSync("git", describe, { cwd: root, encoding: "utf8" });
    if (git.status === 0) return git.stdout.trim();
  }
  const packed = join(root, "dist", "COMMIT");
  return existsSync(packed) ? readFileSync(packed, "utf8").trim() : "";
}

/** When a measurement is made, and of what. */
export function stamp(now: Date = new Date()): Record<"date" | "commit" | "sources", string> {
  const date = `${now.toISOString().slice(0, 19)}Z`;
  return { date, commit: currentCommit(), sources: sourcesDigest() };
}
