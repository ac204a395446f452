/** Moves an export from where it was built to where the user asked for it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import {
  applyOutputChanges,
  type Files,
  isOutputOf,
  OutputDirectory,
} from "../base/output_directory.ts";

const TASK = "export";
/** Marks an export of release 1a971dc, which has no manifest. */
const MARKER = ".sgemm-export";

function readFiles(directory: string): Files {
  const paths = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.sort().map((path) => [relative(directory, path), readFileSync(path)]));
}

/** Someone else's site is not merged with ours. */
function refuseOtherSite(directory: string, files: Files): void {
  if (isOutputOf(TASK, directory) || existsSync(join(directory, MARKER))) return;
  const conflict = [...files.keys()].find((name) => existsSync(join(directory, name)));
  if (!conflict) return;
  throw new InvalidArgumentError(
    `${join(directory, conflict)} is not from an earlier export; move it, or use --out`,
  );
}

/** Gives each directory the files of its source, all or nothing. The user's own files stay. */
export async function installExport(
  parts: readonly { directory: string; source: string }[],
): Promise<void> {
  const outputs = parts.map(({ directory, source }) => {
    const files = readFiles(source);
    refuseOtherSite(directory, files);
    return { out: new OutputDirectory(TASK, directory), files };
  });
  await using locks = new AsyncDisposableStack();
  for (const { out } of outputs) locks.use(await out.lock());
  applyOutputChanges(...outputs.map(({ out, files }) => out.planFiles(files)));
}
