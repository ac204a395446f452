/** The environment in which a program runs with the drop-in. */
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { LibraryError } from "../../base/errors.ts";
import { build } from "../build.ts";
import { libraryPath } from "../library.ts";
import { createLedger, type Entry, readLedger } from "./ledger.ts";

const DROPIN = "libsgemm_dropin.so";

/** The loader splits LD_PRELOAD at the first two and expands the third, with no way to quote. */
const UNSAFE = /[ :$]/;

export type Environment = Record<string, string | undefined>;

/** The drop-in beside {@link libraryPath}. Both are built first if missing or stale. */
export function dropinPath(): string {
  const path = join(dirname(libraryPath()), DROPIN);
  if (existsSync(path)) return path;
  if (process.env.SGEMM_LIBRARY) {
    throw new LibraryError(`there is no ${DROPIN} beside SGEMM_LIBRARY`);
  }
  build({ force: true });
  return path;
}

export interface PreloadOptions {
  /** Count the calls. */
  count?: boolean;
  /** Also run a sample of those taken through cuBLAS and FP64. */
  check?: boolean;
}

/** It may own temporary files, so dispose of it once the program has ended. */
export class Preload {
  readonly env: Environment;
  #folder?: string;

  constructor(dropin: string, base: Environment, { count, check }: PreloadOptions = {}) {
    let preloaded = dropin;
    if (UNSAFE.test(dropin)) symlinkSync(dropin, preloaded = this.#file(DROPIN));
    const extend = (list: string | undefined, item: string) => list ? `${list}:${item}` : item;
    this.env = {
      ...base,
      // Last, so that what is there already sees each call first.
      LD_PRELOAD: extend(base.LD_PRELOAD, preloaded),
      // An executable with its own __asan_default_options hides that of native/dropin/sanitizer.cpp.
      ASAN_OPTIONS: extend(base.ASAN_OPTIONS, "verify_asan_link_order=0"),
    };
    if (count || check) createLedger(this.env.SGEMM_DROPIN_LEDGER = this.#file("ledger"));
    if (check) this.env.SGEMM_DROPIN_CHECK = "1";
  }

  #file(name: string): string {
    const temporary = resolve(tmpdir());
    this.#folder ??= mkdtempSync(
      join(UNSAFE.test(temporary) ? "/tmp" : temporary, "sgemm-dropin-"),
    );
    return join(this.#folder, name);
  }

  /** What has been counted so far, or undefined if the program has deleted the counts. */
  entries(): Entry[] | undefined {
    const ledger = this.#file("ledger");
    return existsSync(ledger) ? readLedger(ledger) : undefined;
  }

  [Symbol.dispose](): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }
}
