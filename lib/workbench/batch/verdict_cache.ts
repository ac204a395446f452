// The verdicts of earlier runs, and whether each still holds.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { versionOf } from "../../base/cache.ts";
import { digest } from "../../base/digest.ts";
import { MAX_FILE_BYTES } from "../../base/files.ts";
import type { OutputDirectory } from "../../base/output_directory.ts";
import { findTool } from "../../base/tools.ts";
import { requireNvcc } from "../../emulate/toolkit.ts";
import { fingerprint, projectTree } from "../../native/build_state.ts";
import { systemInfo } from "../../native/device.ts";
import type { Reply } from "./attempt_host.ts";
import type { BatchOptions, SourceFile } from "./batch.ts";
import { attemptOf, type Judged } from "./verdict.ts";

interface Entry {
  /** Digests of what was judged, and of what judged it. */
  source: string;
  judge: string;
  /** The digest of each header that the compiler read. */
  dependencies?: Record<string, string>;
  judged: Judged;
}

/** Changes with whatever could change a verdict or a time, apart from the file. */
function digestJudge({ gpu, attempt, sandbox }: BatchOptions): string {
  const code = ["..", "../../emulate"].flatMap((layer) => {
    const dir = fileURLToPath(new URL(layer, import.meta.url));
    return readdirSync(dir, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.[jt]s$/.test(name)).sort().map((name) => readFileSync(join(dir, name)));
  });
  const device = gpu && [gpu.name, systemInfo().driver, systemInfo().cublas];
  // Another user may be allowed to read the counters.
  const profiler = gpu && attempt.profile && [versionOf(findTool("ncu")), process.getuid?.()];
  const tools = [
    versionOf(requireNvcc()),
    device,
    profiler,
    attempt.shape,
    Boolean(sandbox),
    attempt.require,
  ];
  return digest(...code, fingerprint(projectTree()), JSON.stringify(tools));
}

const getStateName = (name: string) => `verdict-${digest(name)}`;

/** It is not normalized, because ".." after a link leads elsewhere. */
const locateDependency = ({ includeDir }: SourceFile, path: string) =>
  isAbsolute(path) ? path : `${includeDir}/${path}`;

export class VerdictCache {
  readonly #out: OutputDirectory;
  readonly #options: BatchOptions;
  readonly #judgeDigest: string;
  readonly #startTime = Date.now();
  readonly #fileDigests = new Map<string, string>();

  constructor(out: OutputDirectory, options: BatchOptions) {
    this.#out = out;
    this.#options = options;
    this.#judgeDigest = digestJudge(options);
  }

  #digestSource({ text, headers, embeddedHeaders }: SourceFile): string {
    const { require, imitates, call, includeDirectories, defines, sources, kernel } =
      this.#options.attempt;
    const build = [embeddedHeaders, includeDirectories, defines, sources, kernel];
    const parts = [
      text,
      [...headers],
      // These two share a digest, so that a time measured elsewhere is valid under both.
      require === "squares" ? "whole-tiles" : require,
      imitates,
      call,
      ...build.some(Boolean) ? build : [],
    ];
    return digest(JSON.stringify(parts));
  }

  /** A verdict that a limit cut short holds only for those limits. */
  #digestJudgeOf({ status }: Judged): string {
    const limits = JSON.stringify(this.#options.limits);
    return status.endsWith("-limit") ? digest(this.#judgeDigest, limits) : this.#judgeDigest;
  }

  /** The submissions share the system's headers, so each file is read once in a run. */
  #digestFile(path: string): string {
    if (this.#fileDigests.has(path)) return this.#fileDigests.get(path)!;
    let result = "unreadable";
    try {
      const stats = statSync(path);
      // Saved during this run, it may not be what the compiler read, so it never matches.
      const isEditedNow = this.#startTime < stats.mtimeMs && stats.mtimeMs <= Date.now();
      if (isEditedNow) return crypto.randomUUID();
      const isReadable = stats.isFile() && stats.size <= MAX_FILE_BYTES;
      result = isReadable ? digest(readFileSync(path)) : versionOf(path);
    } catch {
      // That it cannot be read is its state.
    }
    this.#fileDigests.set(path, result);
    return result;
  }

  /** The last verdict on this very source. It is not `isCurrent` if it should be redone. */
  find(name: string, file: SourceFile): { judged: Judged; isCurrent: boolean } | undefined {
    const entry = this.#out.readState<Entry>(getStateName(name));
    if (entry?.source !== this.#digestSource(file)) return undefined;
    const { judged, judge, dependencies = {} } = entry;
    const hasChanged = Object.entries(dependencies)
      .some(([path, expected]) => this.#digestFile(locateDependency(file, path)) !== expected);
    if (hasChanged) return undefined;
    const { gpu, again, attempt: { cpu } } = this.#options;
    // Times from a GPU are not given up because the directory has moved to a machine with none.
    const isTimedElsewhere = !gpu && !cpu &&
      [attemptOf(judged), ...attemptOf(judged)?.kernels ?? []].some((each) => each?.rows.length);
    return {
      judged,
      isCurrent: isTimedElsewhere || !again && judge === this.#digestJudgeOf(judged),
    };
  }

  store(name: string, file: SourceFile, { judged, dependencies }: Reply): void {
    // A crash may have been the machine's doing, and a header that is missing today may turn up.
    const isFinal = judged.status !== "crashed" && (dependencies || !attemptOf(judged));
    const digests = (dependencies ?? [])
      .map((path) => [path, this.#digestFile(locateDependency(file, path))]);
    const entry: Entry = {
      source: this.#digestSource(file),
      judge: isFinal ? this.#digestJudgeOf(judged) : "",
      dependencies: Object.fromEntries(digests),
      judged,
    };
    this.#out.writeState(getStateName(name), entry);
  }
}
