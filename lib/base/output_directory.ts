/**
 * How every task writes its outputs. It deletes or overwrites only a file that it wrote and that
 * nobody has changed since, which a manifest of digests shows. Any other file that is in the way is
 * renamed, with a warning.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { digest } from "./digest.ts";
import { InvalidArgumentError, ToolError } from "./errors.ts";
import { type Changes, explained, replaceTogether, writeAtomic } from "./files.ts";
import { printable } from "./names.ts";

const STATE_VERSION = 1;
const LOCK_CONFLICT_STATUS = 75;

/** Contents by path within the output directory. */
export type Files = Map<string, string | Uint8Array>;

const getStateDirectory = (task: string, directory: string) =>
  join(directory, ".sgemm-ladder", task);

export const isOutputOf = (task: string, directory: string): boolean =>
  fs.existsSync(getStateDirectory(task, directory));

/** What gives `path` this content, or removes it. `writtenDigest` is from the manifest. */
function planFile(
  path: string,
  content: string | Uint8Array | undefined,
  writtenDigest?: string,
): Changes {
  const newDigest = content === undefined ? undefined : digest(content);
  const currentDigest = fs.existsSync(path)
    ? digest(explained(`write ${path}`, () => fs.readFileSync(path)))
    : undefined;
  const changes: Changes = new Map();
  if (currentDigest === newDigest) return changes;
  // An empty file has nothing to lose, and is how a run reserves its name.
  if (![undefined, writtenDigest, digest("")].includes(currentDigest)) {
    if (newDigest === undefined || newDigest === writtenDigest) return changes;
    const extension = extname(path);
    const backupName = `${basename(path, extension)}.yours-${currentDigest!.slice(0, 6)}`;
    changes.set(join(dirname(path), backupName + extension), { copyOf: path });
  }
  return changes.set(path, content ?? null);
}

/** Applies the plans of one or more directories, all or nothing. */
export function applyOutputChanges(...plans: Changes[]): void {
  const changes: Changes = new Map(plans.flatMap((plan) => [...plan]));
  replaceTogether(changes);
  for (const [path, content] of changes) {
    if (typeof content !== "object" || !content || !("copyOf" in content)) continue;
    console.error(`warning: a file of yours was in the way; it is now ${printable(path)}`);
  }
}

/** For an output with no manifest. It replaces only a file with the digest `replaceableDigest`. */
export function writeOutputFile(
  path: string,
  content: string | Uint8Array,
  replaceableDigest?: string,
): void {
  applyOutputChanges(planFile(path, content, replaceableDigest));
}

/** A directory that a task writes to run after run, with the state that it keeps there. */
export class OutputDirectory {
  readonly path: string;
  readonly #stateDirectory: string;

  constructor(task: string, path: string) {
    this.path = path;
    this.#stateDirectory = getStateDirectory(task, path);
  }

  /** Creates the directory, and keeps other runs out of it until disposal or the process's end. */
  async lock(): Promise<AsyncDisposable> {
    explained(`write to ${this.path}`, () => {
      fs.mkdirSync(this.#stateDirectory, { recursive: true });
      fs.accessSync(this.#stateDirectory, fs.constants.W_OK);
    });
    // The lock lasts as long as cat, which ends when its input does.
    const holder = spawn("flock", [
      ...["--nonblock", "--conflict-exit-code", String(LOCK_CONFLICT_STATUS)],
      ...[resolve(this.#stateDirectory, "..", "lock"), "sh", "-c", "echo; exec cat"],
    ]);
    const closed = once(holder, "close").catch(() => ["ENOENT"]);
    const failure = await Promise.race([once(holder.stdout, "data").then(() => undefined), closed]);
    if (failure?.[0] === LOCK_CONFLICT_STATUS) {
      throw new InvalidArgumentError(
        `another run is writing to ${this.path}; wait for it, or choose another --out`,
      );
    }
    if (failure) throw new ToolError(`flock (util-linux) cannot lock ${this.path}: ${failure[0]}`);
    return {
      async [Symbol.asyncDispose]() {
        holder.stdin.end();
        await closed;
      },
    };
  }

  #formatState(name: string, value: unknown): [path: string, text: string] {
    const text = JSON.stringify({ version: STATE_VERSION, value });
    return [join(this.#stateDirectory, `${name}.json`), text];
  }

  /** Undefined if it is missing or damaged, which costs only the work of making it again. */
  readState<T>(name: string): T | undefined {
    try {
      const { version, value } = JSON.parse(fs.readFileSync(this.#formatState(name, 0)[0], "utf8"));
      return version === STATE_VERSION ? value : undefined;
    } catch {
      return undefined;
    }
  }

  writeState(name: string, value: unknown): void {
    writeAtomic(...this.#formatState(name, value));
  }

  /** The digest of each file as the task last wrote it, by its path within the directory. */
  readManifest(): Map<string, string> {
    return new Map(this.readState<[string, string][]>("written"));
  }

  /** What makes `files` the task's outputs. Its earlier ones are removed, unless `isAdditive`. */
  planFiles(files: Files, isAdditive = false): Changes {
    const before = this.readManifest();
    const after = new Map(isAdditive ? before : []);
    for (const [name, content] of files) after.set(name, digest(content));
    const names = new Set([...isAdditive ? [] : before.keys(), ...files.keys()]);
    return new Map([
      ...[...names].flatMap((name) => [
        ...planFile(join(this.path, name), files.get(name), before.get(name)),
      ]),
      this.#formatState("written", [...after]),
    ]);
  }

  writeFiles(files: Files): void {
    applyOutputChanges(this.planFiles(files));
  }

  addFile(name: string, content: string | Uint8Array): void {
    applyOutputChanges(this.planFiles(new Map([[name, content]]), true));
  }
}
