/**
 * One run of an example program. Starting Python takes longer than the steps do, so several start
 * together. Each is given a named pipe for its log, and so waits in `open` until its turn.
 */
import { spawn, spawnSync } from "node:child_process";
import { ToolError } from "../../base/errors.ts";
import { runTool } from "../../base/tools.ts";
import type { Environment } from "../../native/dropin/preload.ts";

const MOST_SECONDS = 300;
const LINES_OF_FAILURE = 15;

export interface Log {
  stepsMs: number[];
  losses: number[];
  error: number;
}

export function parseLog(text: string): Log {
  const steps = [...text.matchAll(/^step \d+ took (\S+) ms(?:, loss (\S+))?$/gm)];
  return {
    stepsMs: steps.map(([, ms]) => Number(ms)),
    losses: steps.flatMap(([, , loss]) => loss ? [Number(loss)] : []),
    error: Number(/^error against FP64 (\S+)$/m.exec(text)?.[1]),
  };
}

export interface Started {
  /** What it printed once it was ready, which names its framework. */
  ready: Promise<string>;
  /** Lets it take its steps. */
  release(): Promise<Log>;
  /** Like the others, this rejects if the program fails. */
  ended: Promise<void>;
  kill(): void;
}

export function start([program, ...args]: string[], env: Environment, pipe: string): Started {
  if (spawnSync("mkfifo", [pipe]).status !== 0) throw new ToolError(`mkfifo cannot make ${pipe}`);
  const child = spawn(program, [...args, "--log", pipe], {
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [stdout, stderr] = ["", ""];
  child.stderr.setEncoding("utf8").on("data", (text: string) => stderr += text);
  const ended = new Promise<void>((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => {
      if (status === 0) return resolve();
      const tail = stderr.trimEnd().split("\n").slice(-LINES_OF_FAILURE).join("\n");
      reject(new ToolError(`it ended with ${signal ?? `status ${status}`}\n${tail}`.trim()));
    });
  });
  const firstLine = new Promise<string>((resolve) => {
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if ((stdout += text).includes("\n")) resolve(stdout.split("\n")[0]);
    });
  });
  const ready = Promise.race([firstLine, ended.then(() => "")]);
  ready.catch(() => {}); // It may fail before anything waits for it.

  async function release(): Promise<Log> {
    const stop = new AbortController();
    ended.catch(() => stop.abort());
    const { stdout } = await runTool(["cat", pipe], "install coreutils", {
      seconds: MOST_SECONDS,
      signal: stop.signal,
    });
    const log = parseLog(stdout);
    if (log.stepsMs.length) return log;
    const impatience = setTimeout(() => child.kill("SIGKILL"), 10_000);
    await ended.finally(() => clearTimeout(impatience));
    throw new ToolError("it logged no steps");
  }
  return { ready, release, ended, kill: () => void child.kill("SIGKILL") };
}
