import process from "node:process";
import { InvalidArgumentError, messageOf, NoGpuError } from "../../lib/base/errors.ts";
import { ROOT } from "../../lib/base/paths.ts";
import { type Arguments, type Command, type Options, parseCommand } from "./command.ts";

/** The exit codes that all tasks share. */
export const EXIT = { ok: 0, failed: 1, badInput: 2, noGpu: 3, interrupted: 130 } as const;

function exitCodeOf(error: unknown): number {
  if (error instanceof InvalidArgumentError) return EXIT.badInput;
  return error instanceof NoGpuError ? EXIT.noGpu : EXIT.failed;
}

/** `deno task` starts in the project's root, but paths mean what they did where they were typed. */
function returnToUsersFolder(): void {
  const { INIT_CWD } = process.env;
  delete process.env.INIT_CWD;
  if (INIT_CWD && process.cwd() === ROOT) process.chdir(INIT_CWD);
}

/** After `| head`, the rest of the output has no reader, and that is no failure of the task. */
function unlessReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
}

/**
 * Runs a task: answers `--help`, parses the arguments, and takes the exit code from what `action`
 * returns. Whatever it throws becomes a message without a stack trace, unless SGEMM_DEBUG is set.
 */
export async function main<const O extends Options>(
  command: Command<O>,
  action: (args: Arguments<O>) => number | void | Promise<number | void>,
): Promise<void> {
  process.stdout.on("error", unlessReaderLeft);
  try {
    returnToUsersFolder();
    const args = parseCommand(command, process.argv.slice(2));
    if (args) process.exitCode = await action(args) ?? EXIT.ok;
  } catch (error) {
    console.error(process.env.SGEMM_DEBUG ? error : `error: ${messageOf(error)}`);
    process.exitCode = exitCodeOf(error);
  }
}
