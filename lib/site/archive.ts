/** The project as one download, for a site that has no repository to point to. */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SgemmError } from "../base/errors.ts";
import { explained } from "../base/files.ts";
import { printable, someNames } from "../base/names.ts";
import { runTool } from "../base/tools.ts";

export const PROJECT_NAME = "sgemm-ladder";

/** The project's own files, one on each line. Nothing else is ever packed. */
export const FILE_LIST = "packaging/files.txt";

async function runPacker(...command: string[]): Promise<string> {
  const remedy = "install it, or give the repository's address with --repository";
  const { ok, stdout, log } = await runTool(command, remedy);
  if (!ok) throw new SgemmError(`${command[0]} could not pack the project: ${log.trim()}`);
  return stdout;
}

export function readFileList(root: string): string[] {
  const path = join(root, FILE_LIST);
  return explained(`read ${path}`, () => readFileSync(path, "utf8")).split(/\r?\n/).filter(Boolean);
}

/** A checkout is packed as of its last commit, which the user chose to record. */
async function packCommit(root: string, listed: Set<string>, file: string): Promise<void> {
  const runGit = (...args: string[]) =>
    runPacker("git", "-C", root, "--literal-pathspecs", ...args);
  const listNames = async (...args: string[]) =>
    new Set((await runGit(...args, "--name-only", "-z", "HEAD")).split("\0").filter(Boolean));
  const committed = await listNames("ls-tree", "-r");
  const omissions = {
    "the uncommitted changes to": (await listNames("diff", "--no-renames")).intersection(listed),
    [`what ${FILE_LIST} does not list:`]: committed.difference(listed),
  };
  for (const [what, names] of Object.entries(omissions)) {
    if (names.size === 0) continue;
    console.error(`warning: the download leaves out ${what} ${printable(someNames([...names]))}`);
  }
  const names = listed.intersection(committed);
  // With no names, git would pack everything.
  if (names.size === 0) throw new SgemmError(`no file of ${FILE_LIST} is committed in ${root}`);
  const flags = ["--format=tar.gz", `--prefix=${PROJECT_NAME}/`, `--output=${file}`];
  await runGit("archive", ...flags, "HEAD", "--", ...names);
}

/** Writes a .tar.gz that unpacks into a directory named for the project. */
export async function writeArchive(root: string, file: string): Promise<void> {
  const listed = readFileList(root);
  mkdirSync(dirname(file), { recursive: true });
  if (existsSync(join(root, ".git"))) return await packCommit(root, new Set(listed), file);
  await runPacker(
    ...["tar", "--create", "--gzip", "--file", file, "--directory", root, "--no-recursion"],
    ...["--owner=0", "--group=0", "--numeric-owner", `--transform=s,^,${PROJECT_NAME}/,S`],
    ...["--", ...listed.filter((name) => existsSync(join(root, name)))],
  );
}
