/** Runs a notebook headless, and finds the failures that the Deno kernel does not report. */
import { basename, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ROOT } from "../../base/paths.ts";
import { scratchDir } from "../../base/scratch.ts";
import { type Notebook, type Output, readNotebook, textOf } from "../../present/ipynb.ts";
import { runWithKernel } from "./tools.ts";

export interface Execution {
  /** Absent when Jupyter itself failed. */
  notebook?: Notebook;
  problems: string[];
}

/** Long enough for a first cell that has to build the library. */
const CELL_SECONDS = 1800;

function problemIn(output: Output): string | undefined {
  if (output.output_type === "error") return `${output.ename}: ${output.evalue}`;
  if (output.name === "stderr") return `wrote to standard error: ${textOf(output.text).trim()}`;
  const value = stripVTControlCharacters(textOf(output.data?.["text/plain"]));
  if (output.output_type === "execute_result" && value.startsWith("Promise {")) {
    return "ends with a promise that is not awaited";
  }
}

/** The first failure of an executed notebook. Later ones usually follow from it. */
export function firstFailure({ cells }: Notebook): string | undefined {
  for (const [index, cell] of cells.entries()) {
    const problem = cell.outputs?.map(problemIn).find(Boolean);
    if (problem) return `cell ${index + 1}: ${problem}`;
  }
}

/** Drops what differs between two runs with the same results: timestamps and this folder's path. */
export function tidy(notebook: Notebook): Notebook {
  const cells = notebook.cells.map(({ metadata: { execution: _, ...metadata }, ...cell }) => ({
    ...cell,
    metadata,
    outputs: cell.outputs?.filter((output) => !isBlank(output)),
  }));
  const root = JSON.stringify(`${ROOT}/`).slice(1, -1);
  return JSON.parse(JSON.stringify({ ...notebook, cells }).replaceAll(root, ""));
}

/** A cell's value that shows nothing, or the line of progress of work that has ended. */
function isBlank({ data }: Output): boolean {
  return data !== undefined &&
    Object.values(data).every((value) =>
      value === "" || Array.isArray(value) && value.join("") === ""
    );
}

/** Leaves the file at `path` as it is. */
export async function execute(path: string, env: Record<string, string> = {}): Promise<Execution> {
  using scratch = scratchDir();
  const executed = join(scratch.path, basename(path));
  const { ok, log } = await runWithKernel([
    "jupyter",
    "execute",
    "--allow-errors",
    `--timeout=${CELL_SECONDS}`,
    `--output=${executed}`,
    path,
  ], env);
  if (!ok) return { problems: [`jupyter execute failed: ${log.trim().split("\n").at(-1)}`] };
  const notebook = tidy(readNotebook(executed));
  const failure = firstFailure(notebook);
  return { notebook, problems: failure ? [failure] : [] };
}
