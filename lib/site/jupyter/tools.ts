/** Starts Jupyter and its relatives with the project's kernel, and their state out of the home. */
import { delimiter, dirname, join } from "node:path";
import { SgemmError } from "../../base/errors.ts";
import { cacheDir, IS_CHECKOUT, projectPath } from "../../base/paths.ts";
import { runTool, type ToolResult } from "../../base/tools.ts";

function jupyterEnv(): Record<string, string> {
  const state = IS_CHECKOUT ? projectPath(".tools", "jupyter") : join(cacheDir(), "jupyter");
  Deno.mkdirSync(state, { recursive: true });
  return {
    JUPYTER_PATH: projectPath("notebooks", "jupyter"),
    JUPYTER_CONFIG_PATH: projectPath("notebooks", "jupyter"),
    JUPYTER_CONFIG_DIR: join(state, "config"),
    JUPYTER_DATA_DIR: join(state, "data"),
    JUPYTER_RUNTIME_DIR: join(state, "runtime"),
    IPYTHONDIR: join(state, "ipython"),
    // Without its bytecode, Python spends most of each start compiling Jupyter again.
    PYTHONPYCACHEPREFIX: join(state, "bytecode"),
    PYTHONDONTWRITEBYTECODE: "",
    // The kernel is whichever `deno` comes first, and that must be this one.
    PATH: [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter),
  };
}

/** For the server, which runs until it is stopped. */
export function startJupyter(options: Deno.CommandOptions): Deno.ChildProcess {
  return new Deno.Command("jupyter", { ...options, env: jupyterEnv() }).spawn();
}

export function runWithKernel(command: string[], env = {}): Promise<ToolResult> {
  const options = { env: { ...jupyterEnv(), NO_COLOR: "1", ...env }, seconds: 0 };
  return runTool(command, "run this task through scripts/run to get it", options);
}

/** A failure throws with the tool's complaints. */
export async function requireTool(tool: string, args: string[]): Promise<void> {
  const { ok, log } = await runWithKernel([tool, ...args]);
  if (ok) return;
  const lines = log.trim().split("\n");
  const complaints = lines.filter((line) => /^(WARNING|ERROR)\b/.test(line));
  const cause = complaints.length ? complaints : lines.slice(-3);
  throw new SgemmError([`${tool} ${args[0]} failed:`, ...cause].join("\n"));
}
