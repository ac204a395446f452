/** Lints and type-checks cells. `deno lint` and `deno check` skip notebooks, so they get copies. */
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { projectPath } from "../../base/paths.ts";
import { scratchDir } from "../../base/scratch.ts";
import { type Notebook, readNotebook, textOf } from "../../present/ipynb.ts";
import { runWithKernel } from "./tools.ts";

interface Module {
  code: string;
  /** For each line of `code`, where it came from. */
  origins: string[];
}

/** The code cells as one module, whose relative imports still lead where they did from `path`. */
export function cellsAsModule({ cells }: Notebook, path: string): Module {
  const lines = cells.flatMap((cell, index) =>
    cell.cell_type !== "code" ? [] : textOf(cell.source).split("\n").map((text, line) => ({
      text,
      origin: `${basename(path)}, cell ${index + 1}, line ${line + 1}`,
    }))
  );
  const folder = pathToFileURL(dirname(path)).href;
  const code = lines.map(({ text }) => text).join("\n")
    .replace(/\b(from |import |import\()"(\.\.?\/)/g, (_, lead, up) => `${lead}"${folder}/${up}`);
  return { code: `${code}\nexport {};\n`, origins: lines.map(({ origin }) => origin) };
}

/** What the tools found wrong in the notebooks at `paths`; empty when all is well. */
export async function checkCells(paths: string[]): Promise<string[]> {
  using scratch = scratchDir();
  const modules = paths.map((path) => cellsAsModule(readNotebook(path), path));
  const files = modules.map(({ code }, i) => {
    const file = join(scratch.path, `cells${i}.ts`);
    Deno.writeTextFileSync(file, code);
    return file;
  });
  const lintConfig = join(scratch.path, "lint.json");
  const plugin = new URL("./awaited_rule.ts", import.meta.url).href;
  Deno.writeTextFileSync(lintConfig, JSON.stringify({ lint: { plugins: [plugin] } }));

  const deno = (...args: string[]) => runWithKernel([Deno.execPath(), ...args, ...files]);
  const results = await Promise.all([
    deno("lint", "--quiet", "--compact", "--config", lintConfig),
    deno("check", "--quiet", "--config", projectPath("deno.json")),
  ]);
  return results.filter(({ ok }) => !ok).map(({ log }) =>
    log.trim().replace(
      /\S*cells(\d+)\.ts:(?: line )?(\d+)(?::|, col )\d+/g,
      (place, module, line) => modules[module].origins[line - 1] ?? place,
    )
  );
}
