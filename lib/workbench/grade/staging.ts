// The scratch directory that holds unpacked and renamed copies of a class's files.
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { explained } from "../../base/files.ts";
import { scratchDir } from "../../base/scratch.ts";
import { Quota } from "./archive.ts";

const CLASS_LIMITS = { mebibytes: 4096, entries: 500_000 };
const STUDENT_LIMITS = { mebibytes: 256, entries: 10_000 };

export class Staging implements Disposable {
  readonly quota: Quota = new Quota(CLASS_LIMITS);
  readonly #scratch = explained("create a temporary directory", scratchDir);
  readonly path: string = realpathSync(this.#scratch.path);
  #directoryCount = 0;

  createDirectory(): string {
    const path = join(this.path, String(this.#directoryCount++));
    mkdirSync(path);
    return path;
  }

  createStudentQuota(): Quota {
    return new Quota(STUDENT_LIMITS, this.quota);
  }

  /** Makes each path in `text` relative to the created directory that it is in. */
  hidePaths(text: string): string {
    return text.replace(new RegExp(`${RegExp.escape(this.path)}/\\d+/?`, "g"), "");
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]();
  }
}
