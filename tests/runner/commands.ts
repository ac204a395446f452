/** Runs the programs that make up the checks, from the project's root. */
import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { projectPath, ROOT } from "../../lib/base/paths.ts";
import { scratchDir } from "../../lib/base/scratch.ts";
import { fromJUnit, single, type Tally } from "./tally.ts";

const CODE_FOLDERS = ["kernels", "native", "examples", "lib", "scripts", "notebooks", "tests"];

/** Where the step `site` exports to, from the project's root. */
export const EXPORT_DIR = "runs/test";

/** The project's files whose paths from the root match `wanted` and not `except`. */
export function files(wanted: RegExp, except?: RegExp): string[] {
  return CODE_FOLDERS.filter((folder) => existsSync(projectPath(folder)))
    .flatMap((folder) =>
      readdirSync(projectPath(folder), { recursive: true, encoding: "utf8" })
        .map((name) => join(folder, name))
    )
    .filter((path) => wanted.test(path) && !except?.test(path))
    .sort();
}

/** Where a command prints: the terminal, or an open file. */
export type Output = "inherit" | number;

function succeeds(output: Output, [program, ...args]: readonly string[]): Promise<boolean> {
  return new Promise((resolve) => {
    spawn(program, args, {
      cwd: ROOT,
      stdio: ["ignore", output, output],
      // Tests read the commands that messages suggest, however this task was started.
      env: { ...process.env, SGEMM_COMMAND: "deno task" },
    }).on("exit", (status) => resolve(status === 0)).on("error", () => {
      console.error(`error: cannot start ${program}; scripts/run test installs it`);
      resolve(false);
    });
  });
}

/** One check: the commands, in order, until one fails. */
export async function check(output: Output, ...commands: readonly string[][]): Promise<Tally> {
  for (const command of commands) if (!await succeeds(output, command)) return single(false);
  return single(true);
}

/** Runs a test runner that is told where to write its JUnit report. */
export async function tests(output: Output, command: (report: string) => string[]): Promise<Tally> {
  using scratch = scratchDir();
  const report = join(scratch.path, "report.xml");
  const succeeded = await succeeds(output, command(report));
  return fromJUnit(existsSync(report) ? readFileSync(report, "utf8") : "", succeeded);
}
