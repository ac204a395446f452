// The directories in which a kernel's `#include`s are resolved.
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { KERNELS_DIR } from "./rungs.ts";

export function includesIn(source: string): string[] {
  return [...source.matchAll(/^\s*#\s*include\s*"([^"]+)"/gm)].map(([, name]) => name);
}

/**
 * The include path of a source in `userDir`. Some entries are links made in `scratch`, because
 * compilers hand their arguments to a shell and `userDir` can have any name.
 *
 * The user's copy of an engine header replaces ours, in our other headers too, so that nothing is
 * defined twice. common/ is always ours, because the library shares its types.
 */
export function includeDirs(
  userDir: string | undefined,
  scratch: string,
  otherDirectories: readonly string[] = [],
): string[] {
  const others = otherDirectories.map((directory, index) => {
    const link = join(scratch, `user${index}`);
    if (!fs.existsSync(link)) fs.symlinkSync(directory, link);
    return link;
  });
  if (userDir === undefined) return [KERNELS_DIR, ...others];
  const [copies, user] = ["copies", "user"].map((name) => join(scratch, name));
  if (!fs.existsSync(copies)) {
    fs.mkdirSync(copies);
    fs.symlinkSync(resolve(userDir), user);
    for (const name of fs.globSync("engine/**/*.cuh", { cwd: KERNELS_DIR })) {
      if (!fs.existsSync(join(user, name))) continue;
      fs.mkdirSync(dirname(join(copies, name)), { recursive: true });
      fs.symlinkSync(join(user, name), join(copies, name));
    }
  }
  return [copies, KERNELS_DIR, user, ...others];
}
