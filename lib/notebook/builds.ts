/** Builds what a call is about to need, in sight of the reader. Left to the call, it would be silent. */
import process from "node:process";
import { buildEmulator } from "../emulate/emulator.ts";
import { buildReporting } from "../native/build.ts";
import { buildState } from "../native/build_state.ts";
import { driverInstalled, libraryChosen } from "../native/library.ts";
import { withProgress } from "./progress.ts";

export async function readyLibrary(): Promise<void> {
  if (process.env.SGEMM_LIBRARY || buildState() === "fresh") return;
  await withProgress((report) =>
    buildReporting((done, total) => report("Building libsgemm.so", done, total))
  );
}

/** With a driver installed, it takes the library to tell whether there is a GPU. */
export async function readyToFindGpu(): Promise<void> {
  if (!libraryChosen() && driverInstalled()) await readyLibrary();
}

export async function readyEmulator(onStart?: () => void): Promise<void> {
  await withProgress((report) =>
    buildEmulator(onStart, (done, total) => report("Building the CPU emulator", done, total))
  );
}
