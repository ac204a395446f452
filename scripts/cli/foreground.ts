/** Runs a user's command as if it had been started in our place. */
import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import process from "node:process";
import type { Environment } from "../../lib/native/dropin/preload.ts";

const RELAYED = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGUSR1",
  "SIGUSR2",
  "SIGALRM",
] as const;
type Signal = keyof typeof constants.signals;

/** How long a signal is held, to see if the command has had it already. Repeats in it are one. */
const ECHO_MS = 100;

export interface Ending {
  status: number;
  signal?: Signal;
}

/** The environment that the user typed the command in, before `scripts/run` or a task added to it. */
export function usersEnvironment(): Environment {
  const { SGEMM_OUTER_ENVIRONMENT: saved, SGEMM_COMMAND: _, ...own } = process.env;
  if (!saved) return { ...own, ...own.PWD ? { PWD: process.cwd() } : {} };
  const variables = readFileSync(saved, "utf8").split("\0").filter(Boolean);
  return Object.fromEntries(variables.map((text) => text.split(/=([^]*)/, 2)));
}

/**
 * Passes on the signals that were sent to us alone. One that was sent to the whole process group,
 * as Ctrl-C is, has reached the command already, and a second might cut its clean-up short. An idle
 * `cat` in the same group tells the two apart, by dying or not.
 */
function relaySignals(send: (signal: Signal) => void): () => void {
  const held = new Set<Signal>(), seenByGroup = new Map<string, number>();
  let witness: ChildProcess, over = false;
  function watch(): void {
    witness = spawn("/bin/sh", ["-c", "ulimit -c 0; exec cat"], {
      stdio: ["pipe", "ignore", "ignore"],
    })
      .on("error", () => {})
      .on("exit", (_, signal) => {
        if (!signal || over) return;
        seenByGroup.set(signal, Date.now());
        watch();
      });
  }
  watch();
  const stops = RELAYED.map((signal) => {
    const listener = () => {
      if (held.has(signal)) return;
      held.add(signal);
      const arrived = Date.now();
      setTimeout(() => {
        held.delete(signal);
        if (!over && (seenByGroup.get(signal) ?? 0) < arrived - ECHO_MS) send(signal);
      }, ECHO_MS);
    };
    process.on(signal, listener);
    return () => process.off(signal, listener);
  });
  return () => {
    over = true;
    for (const stop of stops) stop();
    witness.stdin?.end();
  };
}

/** `file` is the program, and `command` what it sees as its name and arguments. */
export async function runInForeground(
  file: string,
  [name, ...args]: string[],
  env: Environment,
): Promise<Ending> {
  let child: ChildProcess | undefined;
  // After child.kill(), Deno reports death by that signal even if the child handled it.
  const stop = relaySignals((signal) => {
    try {
      if (child?.pid) process.kill(child.pid, signal);
    } catch {
      // It has just ended.
    }
  });
  try {
    return await new Promise((resolve, reject) => {
      child = spawn(file, args, { argv0: name, env, stdio: "inherit" }).on("error", reject)
        .on(
          "exit",
          (status, signal) =>
            resolve(
              signal ? { status: 128 + constants.signals[signal], signal } : { status: status! },
            ),
        );
    });
  } finally {
    stop();
  }
}

/** Dies of the command's signal, so that a shell's loop stops at Ctrl-C. A crash only sets the status. */
export function endLike({ status, signal }: Ending): number {
  if (signal && ["SIGHUP", "SIGINT", "SIGTERM", "SIGKILL"].includes(signal)) {
    process.kill(process.pid, signal);
  }
  return status;
}
