// The headers that the compiler read for a user's file.
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { Analysis } from "./binding/analysis.ts";
import { DEPENDENCY_FILE, scanWithNvcc, UNIT } from "./nvcc.ts";
import type { Source } from "./source.ts";
import { architecture, listProjectSourceDirectories, requireNvcc } from "./toolkit.ts";

/**
 * Paths from the file's own directory, or absolute ones, without the toolchain's headers and ours.
 * `directory` is where it was compiled. Undefined if it cannot even be preprocessed.
 */
export async function listDependencies(
  source: Source,
  capability: number,
  directory: string,
): Promise<string[] | undefined> {
  // NVRTC lists nothing, and nor does a compilation that fails.
  if (!existsSync(join(directory, DEPENDENCY_FILE))) {
    if (!await scanWithNvcc(source, architecture(capability, source.text), directory)) return;
  }
  return readRule(source, directory);
}

/**
 * The same for an ordinary file. Undefined if a header or a launch was not found, since one may
 * turn up in any file.
 */
export function listTreeDependencies(analysis: Analysis): string[] | undefined {
  const { source, tree, headers, directory } = analysis;
  const isGuessed = analysis.findTargets().some(({ candidates }) =>
    !candidates.some((each) => each.isExact)
  );
  if (headers.omitted.length || isGuessed) return undefined;
  const copied = [...tree.files.keys()].filter((path) =>
    path !== tree.primary.path && existsSync(path)
  );
  const others = existsSync(join(directory, DEPENDENCY_FILE)) ? readRule(source, directory) : [];
  return [
    ...copied.map((path) => tree.getRelativePath(path)),
    ...others.filter((path) => !path.startsWith(`${directory}/`)),
  ];
}

function readRule({ includeDirectories = [] }: Source, directory: string): string[] {
  const toolkit = resolve(requireNvcc(), "..");
  const ignoredPrefixes = [
    ...listProjectSourceDirectories().map((path) => `${path}/`),
    ...[`${toolkit}/../`, join(directory, UNIT)],
  ];
  // The links of includeDirs. Those with no number lead to the file's directory.
  const ownPrefix = new RegExp(`^${RegExp.escape(directory)}/(?:user(\\d*)|copies)/`);
  // nvcc writes a rule for Make, with one prerequisite on each line.
  const paths = readFileSync(join(directory, DEPENDENCY_FILE), "utf8").split("\n").slice(1)
    .map((line) => line.replace(/^\s+| \\$/g, "").replaceAll("\\ ", " "))
    .filter((path) => isAbsolute(path) && !ignoredPrefixes.some((each) => path.startsWith(each)));
  return [
    ...new Set(
      paths.map((path) =>
        path.replace(ownPrefix, (_, index) => index ? `${includeDirectories[index]}/` : "")
      ),
    ),
  ];
}
