/** Work that must happen however the process ends. */
import { constants } from "node:os";
import process from "node:process";

const SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"] as const;

// A signal's default action skips exit handlers. If the program has a handler of its own, that one
// decides when to stop. These go first so that they also count a once-only handler.
const signalHandlers = SIGNALS.map((signal) => ({
  signal,
  handler() {
    if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
  },
}));
let cleanupCount = 0;

/**
 * Calls `cleanup` when the process exits, dies of an uncaught error or is interrupted. Returns a
 * function that cancels this.
 */
export function onProcessEnd(cleanup: () => void): () => void {
  if (cleanupCount++ === 0) {
    for (const { signal, handler } of signalHandlers) process.prependListener(signal, handler);
  }
  // Ahead of the removal of temporary folders, which it may still need.
  process.prependListener("exit", cleanup);
  // Deno emits no "exit" after an uncaught error.
  process.on("uncaughtExceptionMonitor", cleanup);
  let isCancelled = false;
  return () => {
    if (isCancelled) return;
    isCancelled = true;
    process.off("exit", cleanup);
    process.off("uncaughtExceptionMonitor", cleanup);
    if (--cleanupCount > 0) return;
    for (const { signal, handler } of signalHandlers) process.off(signal, handler);
  };
}
