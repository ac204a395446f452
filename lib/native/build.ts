/** Builds libsgemm.so with CMake. */
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { InvalidArgumentError, LibraryError, messageOf } from "../base/errors.ts";
import { quote } from "../base/names.ts";
import { IS_CHECKOUT } from "../base/paths.ts";
import { throwIfStopWasWhy } from "../base/stop.ts";
import {
  builtLibrary,
  fingerprint,
  projectTree,
  redateChanged,
  stampFile,
  type Tree,
} from "./build_state.ts";

export interface BuildOptions {
  /** Such as ["sm_86"]. By default, those of the last build, or else the GPU present. */
  architectures?: string[];
  /** Compile everything again. */
  clean?: boolean;
  /** Run CMake even if the sources have not changed. */
  force?: boolean;
  /** Show the compiler's output instead of writing it to build.log. */
  verbose?: boolean;
  jobs?: number;
  tree?: Tree;
}

export type BuildProgress = (done: number, total: number) => void;

interface Ending {
  status: number | null;
  error?: Error;
}

// This runs under flock(1), which lets go however the process ends. A process that had to wait for
// the lock usually finds its work done.
const STEPS = `
set -e
if [ -z "$FORCE" ] && [ -f "$LIBRARY" ] && [ ! "$LIBRARY" -nt "$STAMP" ] &&
  [ -f "$STAMP" ] && [ "$(cat "$STAMP")" = "$FINGERPRINT" ]; then exit 0; fi
: >"$STAMP"
[ -z "$LOG" ] || exec >"$LOG" 2>&1
cmake -S "$SOURCE" -B "$BINARY" "$@"
cmake --build "$BINARY" --parallel "$JOBS" $CLEAN_FIRST
printf %s "$FINGERPRINT" >"$STAMP"
`;
const COMMAND_NOT_FOUND = 127;
const POLL_MS = 250;

/** CMake refuses a build folder that was configured for sources in another place. */
function hasMoved({ root, dir }: Tree): boolean {
  const cache = join(dir, "CMakeCache.txt");
  if (!existsSync(cache)) return false;
  const home = /^CMAKE_HOME_DIRECTORY:\w+=(.*)$/m.exec(readFileSync(cache, "utf8"))?.[1];
  return !home || !existsSync(home) || realpathSync(home) !== realpathSync(root);
}

function explainFailure(log: string): string {
  const text = existsSync(log) ? readFileSync(log, "utf8") : "";
  if (/nvcc was not found|No CMAKE_CUDA_COMPILER/.test(text)) {
    return "nvcc was not found: install the CUDA toolkit, or set SGEMM_LIBRARY to a built library";
  }
  const first = /^CMake Error.*\n\s*(.+)/m.exec(text)?.[1] ??
    /^.*(\berror\b|undefined reference).*$/im.exec(text)?.[0];
  return `${first?.trim() ?? "the build failed"} (see ${log})`;
}

const logOf = ({ dir }: Tree) => join(dir, "build.log");

/** How to run flock for this build, and what to make of its end. */
function prepare(options: BuildOptions) {
  const { architectures, clean = false, verbose = false, tree = projectTree() } = options;
  const jobs = options.jobs ?? (process.env.CMAKE_BUILD_PARALLEL_LEVEL || availableParallelism());
  const odd = architectures?.find((name) => !/^sm_\d{2,3}a?$/.test(name));
  if (odd) throw new InvalidArgumentError(`${quote(odd)} is not an architecture such as sm_86`);
  try {
    mkdirSync(tree.dir, { recursive: true });
  } catch (cause) {
    throw new LibraryError(`cannot create the build folder: ${messageOf(cause)}`, { cause });
  }

  if (IS_CHECKOUT) redateChanged(tree);
  const log = logOf(tree);
  const configure = [
    ...(hasMoved(tree) ? ["--fresh"] : []),
    ...(architectures ? [`-DGPU_ARCH=${architectures.join(";")}`] : []),
  ];
  const args = [join(tree.dir, "build.lock"), "sh", "-c", STEPS, "build", ...configure];
  const env = {
    ...process.env,
    SOURCE: tree.root,
    BINARY: tree.dir,
    LIBRARY: builtLibrary(tree),
    STAMP: stampFile(tree),
    FINGERPRINT: fingerprint(tree),
    FORCE: clean || options.force || architectures ? "yes" : "",
    // An upgraded package can be dated before the old one's objects, and is never written to.
    CLEAN_FIRST: clean || !IS_CHECKOUT ? "--clean-first" : "",
    JOBS: String(jobs),
    LOG: verbose ? "" : log,
  };
  const conclude = ({ status, error }: Ending): string => {
    if (status === 0) return builtLibrary(tree);
    const cause = error
      ? "flock (util-linux) was not found"
      : status === COMMAND_NOT_FOUND
      ? "cmake was not found: install it, or set SGEMM_LIBRARY to a built library"
      : verbose
      ? "see the messages above"
      : explainFailure(log);
    throw new LibraryError(`cannot build libsgemm.so: ${cause}`);
  };
  return { args, env, conclude };
}

/** Brings the library up to date and returns its path. Several processes may call it at once. */
export function build(options: BuildOptions = {}): string {
  const { verbose, tree = projectTree() } = options;
  const { args, env, conclude } = prepare(options);
  if (!verbose) console.error(`Building libsgemm.so in ${tree.dir}; a first build takes minutes.`);
  return conclude(
    spawnSync("flock", args, { stdio: ["ignore", verbose ? "inherit" : "ignore", "inherit"], env }),
  );
}

/** The last count in a log: Ninja's "[3/65]", or Make's "[ 45%]". */
function progressIn(log: string): [done: number, total: number] {
  const [, done = 0, total = 100] = [...log.matchAll(/^\[ *(\d+)(?:\/(\d+)|%)\]/gm)].at(-1) ?? [];
  return [Number(done), Number(total)];
}

/** As {@link build}, but it does not block, and tells `onProgress` instead of standard error. */
export async function buildReporting(
  onProgress: BuildProgress,
  tree: Tree = projectTree(),
): Promise<string> {
  const { args, env, conclude } = prepare({ tree });
  const writtenAt = () => statSync(logOf(tree), { throwIfNoEntry: false })?.mtimeMs;
  const earlier = writtenAt();
  const report = () =>
    onProgress(...progressIn(writtenAt() === earlier ? "" : readFileSync(logOf(tree), "utf8")));
  report();
  const timer = setInterval(report, POLL_MS);
  const ending = await new Promise<Ending>((resolve) => {
    spawn("flock", args, { stdio: "ignore", env })
      .on("error", (error) => resolve({ status: null, error }))
      .on("close", (status) => resolve({ status }));
  });
  clearInterval(timer);
  if (ending.status !== 0) await throwIfStopWasWhy();
  return conclude(ending);
}
