// One attempt in processes of its own, which end at a limit of time or memory. The limits cover the
// compiler too.
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { messageOf } from "../../base/errors.ts";
import { explained } from "../../base/files.ts";
import { clip } from "../../base/names.ts";
import { cacheDir, moduleCommand } from "../../base/paths.ts";
import { scratchDir } from "../../base/scratch.ts";
import { describeLimit, type Limits, spawnSupervised } from "../../emulate/supervisor.ts";
import type { Reply, Request } from "./attempt_host.ts";

/** For preprocessing a file whose attempt was stopped before it could list its headers. */
const MAX_SCAN_SECONDS = 5;
const MAX_REASON_LENGTH = 2000;
/** Several times what a compilation with the standard headers writes. */
const MIN_FREE_MEBIBYTES = 64;

async function runAttemptHost(request: Request, limits: Limits, directory: string): Promise<Reply> {
  const { SGEMM_LIBRARY: library = "" } = process.env;
  const { child, terminated } = spawnSupervised(
    moduleCommand("lib/workbench/batch/attempt_host.ts"),
    {
      limits,
      detached: true,
      cwd: directory,
      env: {
        ...process.env,
        TMPDIR: directory,
        SGEMM_CACHE: resolve(cacheDir()),
        SGEMM_LIBRARY: library && resolve(library),
      },
    },
  );
  child.stdin.end(JSON.stringify(request));
  const [termination, reply, stderr] = await Promise.all([
    terminated,
    text(child.stdout),
    text(child.stderr),
  ]);
  const { kind, status } = termination;
  if (kind === "success") return JSON.parse(reply);
  if (kind === "time-limit" || kind === "memory-limit") {
    return { judged: { status: kind, reason: `It ${describeLimit(termination, limits)}.` } };
  }
  const reason = clip(`Its process ended with ${status}. ${stderr}`.trim(), MAX_REASON_LENGTH);
  return { judged: { status: kind === "machine" ? "pending" : "crashed", reason } };
}

/**
 * Whatever the file does, this gives a verdict, and leaves no process or temporary file behind. If
 * the machine fails instead, the status is "pending".
 */
export async function attemptConfined(request: Request, limits: Limits): Promise<Reply> {
  const action = `write ${MIN_FREE_MEBIBYTES} MiB to the temporary directory ${tmpdir()}`;
  try {
    using scratch = explained(action, scratchDir);
    const reply = await runAttemptHost(request, limits, scratch.path);
    if (reply.judged.status === "correct") return reply;
    // A full disk can look like any mistake. Only a real write also shows a quota.
    const probe = new Uint8Array(MIN_FREE_MEBIBYTES * 2 ** 20);
    explained(action, () => writeFileSync(join(scratch.path, "probe"), probe));
    if (!reply.judged.status.endsWith("-limit")) return reply;
    const scanLimits = { ...limits, seconds: Math.min(limits.seconds, MAX_SCAN_SECONDS) };
    const scan = await runAttemptHost({ ...request, isScanOnly: true }, scanLimits, scratch.path);
    return { ...reply, dependencies: scan.dependencies };
  } catch (error) {
    return { judged: { status: "pending", reason: messageOf(error) } };
  }
}
