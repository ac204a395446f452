/**
 * The Deno kernel drops a rejected promise that nothing awaits. Importing this in a notebook prints
 * it to standard error instead, which also fails `deno task notebooks`.
 */
import { messageOf, StoppedError } from "../base/errors.ts";

function inKernel(): boolean {
  try {
    return Boolean(Deno.jupyter);
  } catch {
    return false;
  }
}

if (inKernel()) {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    // The stopped call has said so itself, and these are the tasks that ran beside it.
    if (event.reason instanceof StoppedError) return;
    console.error(`A call that was not awaited failed: ${messageOf(event.reason)}`);
  });
}
