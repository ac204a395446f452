/** Installs the working tree as a user would, into an empty folder. */
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { projectPath, ROOT } from "../../lib/base/paths.ts";
import { run } from "../fixtures/sandbox.ts";

const GENERATED = /^(\.(?!gitignore$)|build|dist$|runs$|site$|posts$|slides$|.*\.tgz$|pixi\.lock$)/;

/** Returns what the command printed. */
export function succeed(...args: Parameters<typeof run>): string {
  const { status, stdout, stderr } = run(...args);
  assert.equal(status, 0, `${args[0].join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** Commits a copy of the working tree to a new repository, so that edits are tested too. */
export function snapshot(cwd: string): string {
  for (const name of readdirSync(ROOT).filter((name) => !GENERATED.test(name))) {
    cpSync(projectPath(name), join(cwd, name), { recursive: true });
  }
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Snapshot"]]) {
    succeed(["git", ...args], { cwd, env });
  }
  return cwd;
}

export function pack(repository: string): string {
  const printed = succeed(["npm", "pack", "--silent"], { cwd: repository });
  return join(repository, printed.trim().split("\n").at(-1)!);
}

/** `source` is a tarball or a git URL. Returns the installed package's folder. */
export function install(source: string, cwd: string): string {
  mkdirSync(cwd);
  succeed(["npm", "install", "--prefix", cwd, "--no-audit", "--no-fund", source], { cwd });
  return join(cwd, "node_modules", "sgemm-ladder");
}
