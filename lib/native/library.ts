/** Finds, builds and loads libsgemm.so on first use. Importing this loads nothing. */
import { copyFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { LibraryError, messageOf } from "../base/errors.ts";
import { scratchDir } from "../base/scratch.ts";
import { bind } from "./bind.ts";
import { build } from "./build.ts";
import { buildState, builtLibrary } from "./build_state.ts";
import { open } from "./open.ts";
import { type Native, SYMBOLS } from "./symbols.ts";

/** The library to load: SGEMM_LIBRARY, or our own, which is built first if missing or stale. */
export function libraryPath(): string {
  const chosen = process.env.SGEMM_LIBRARY;
  if (!chosen) return buildState() === "fresh" ? builtLibrary() : build();
  if (statSync(chosen, { throwIfNoEntry: false })?.isFile()) return resolve(chosen);
  throw new LibraryError(`SGEMM_LIBRARY is ${chosen}, which is not a file`);
}

/** Maps a private copy, so that overwriting the file cannot pull code from under this process. */
function openCopy(path: string): ReturnType<typeof open> {
  using scratch = scratchDir();
  const copy = join(scratch.path, "libsgemm.so");
  copyFileSync(path, copy);
  return open(copy, SYMBOLS);
}

function load(path: string): Native {
  let lookUp;
  try {
    lookUp = openCopy(path);
  } catch {
    // A copy cannot run from a noexec folder, nor find dependencies that lie beside the original.
    try {
      lookUp = open(path, SYMBOLS);
    } catch (cause) {
      if (cause instanceof LibraryError) throw cause;
      throw new LibraryError(`cannot load ${path}: ${messageOf(cause).split("\n")[0]}`, { cause });
    }
  }
  return bind(path, lookUp);
}

let loaded: Native | undefined;

/** The library's functions. A process keeps the version that it loaded first. */
export function native(): Native {
  return loaded ??= load(libraryPath());
}

/** Whether a library is loaded, or named by SGEMM_LIBRARY. */
export function libraryChosen(): boolean {
  return Boolean(loaded || process.env.SGEMM_LIBRARY);
}

/** Whether the NVIDIA driver is installed, found out without building anything. */
export function driverInstalled(): boolean {
  try {
    open("libcuda.so.1", {});
    return true;
  } catch (error) {
    if (error instanceof LibraryError) throw error;
    return false;
  }
}

/** Makes a call that replies in JSON, and parses the reply. */
export function ask<Reply>(call: (library: Native) => void): Reply {
  call(native());
  return JSON.parse(native().sgemm_reply());
}
