import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { EXIT } from "./main.ts";

/** A task runner passes on the Ctrl-C that the terminal has already delivered. */
const ECHO_MS = 1000;

/** Runs `action` with a signal that Ctrl-C aborts. A later Ctrl-C ends the process at once. */
export async function interruptible<T>(action: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let first: number | undefined;
  const onInterrupt = () => {
    first ??= Date.now();
    if (Date.now() - first > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on("SIGINT", onInterrupt);
  try {
    return await action(controller.signal);
  } finally {
    process.off("SIGINT", onInterrupt);
  }
}

/** Ctrl-C ends the task at its next pause, and leaves no temporary folder. Children die with it. */
export function exitOnInterrupt(): void {
  process.once("SIGINT", () => process.exit(EXIT.interrupted));
}

/** Such a pause, for a task that would otherwise go on to replace files without one. */
export function pauseForInterrupt(): Promise<void> {
  return setTimeout(20);
}
