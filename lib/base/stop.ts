/**
 * Stopping a long call from outside. Whatever starts or waits for another process asks here, so no
 * signal has to be handed down through the calls between.
 */
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { StoppedError } from "./errors.ts";

/** Long enough for a signal to arrive, and for tasks beside the one that threw to see it too. */
const SETTLING_MS = 250;

// One for all the calls in progress. An AsyncLocalStorage would leak from one cell into the next.
let controller: AbortController | undefined;
let calls = 0;

const stop = () => controller?.abort(new StoppedError("the call was stopped"));

/** Runs `work`. Meanwhile SIGINT does not end the process, but makes `work` throw a StoppedError. */
export async function untilInterrupt<T>(work: () => Promise<T>): Promise<T> {
  const { signal } = controller ??= new AbortController();
  if (calls++ === 0) process.on("SIGINT", stop);
  try {
    const [outcome] = await Promise.allSettled([work()]);
    if (signal.aborted) await sleep(SETTLING_MS);
    // The signal reached its children too, so whatever came of the work is not to be believed.
    signal.throwIfAborted();
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  } finally {
    if (--calls === 0) {
      process.off("SIGINT", stop);
      controller = undefined;
    }
  }
}

/** Undefined outside {@link untilInterrupt}. */
export function stopSignal(): AbortSignal | undefined {
  return controller?.signal;
}

export function throwIfStopped(): void {
  stopSignal()?.throwIfAborted();
}

/** For when a child has failed, which SIGINT can make it do before this process hears of it. */
export async function throwIfStopWasWhy(signal = stopSignal()): Promise<void> {
  if (signal && !signal.aborted) await sleep(SETTLING_MS);
  signal?.throwIfAborted();
}

/** Waits for `pending`, or gives up on it at a stop. */
export function unlessStopped<T>(pending: Promise<T>): Promise<T> {
  const signal = stopSignal();
  if (!signal) return pending;
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    pending.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
