/** Starts tasks and programs as a user would, whatever the test's own environment holds. */
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { builtLibrary } from "../../lib/native/build_state.ts";
import { denoRun, type Finished, run, type Sandbox, shellLine } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";

type Env = Record<string, string | undefined>;

export const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const LIBRARY: string = Deno.env.get("SGEMM_LIBRARY") || builtLibrary();
export const NO_GPU: Env = { SGEMM_LIBRARY: LIBRARY, CUDA_VISIBLE_DEVICES: "" };

/** Runs in `box`, where stand-ins play the GPU and ncu unless `env` says otherwise. */
function start(box: Sandbox, command: string[], env: Env): Finished {
  const ncu = shellLine(denoRun("tests/fixtures/fake_ncu.ts"));
  const unset = ["INIT_CWD", "SGEMM_DEBUG", "SGEMM_RECORDED", "SGEMM_RUN"];
  const defaults = {
    ...Object.fromEntries(unset.map((name) => [name, undefined])),
    ...fakeEnv(),
    SGEMM_TUNED: box.path("tuned"),
    SGEMM_NCU: box.program("ncu", `exec ${ncu} "$@"`),
    FAKE_NCU_LOG: box.path("ncu.log"),
  };
  return run(command, { cwd: box.dir, env: { ...defaults, ...env } });
}

export function task(box: Sandbox, line: string, env: Env = {}): Finished {
  const deno = [Deno.execPath(), "task", "--quiet", "--config", here("../../deno.json")];
  return start(box, [...deno, ...line.split(" ")], env);
}

export function program(box: Sandbox, name: string, env: Env): Finished {
  return start(box, denoRun(here(`programs/${name}.ts`)), env);
}

/** The standard output of a process that must have exited with `status`. */
export function exited(status: number, finished: Finished): string {
  assert.equal(finished.status, status, finished.stdout + finished.stderr);
  return finished.stdout;
}
