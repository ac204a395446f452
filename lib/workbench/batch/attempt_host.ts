// The program that makes one attempt for confined.ts. It reads a Request in JSON, and prints a Reply.
import process from "node:process";
import { json } from "node:stream/consumers";
import { InvalidArgumentError, isMachineFailure, messageOf } from "../../base/errors.ts";
import { scratchDir } from "../../base/scratch.ts";
import { analyze } from "../../emulate/binding/analysis.ts";
import { setConfinement } from "../../emulate/confinement.ts";
import { listDependencies, listTreeDependencies } from "../../emulate/dependencies.ts";
import { ASSUMED_GPU } from "../../emulate/gpus.ts";
import type { Sandbox } from "../../emulate/sandbox.ts";
import { readSource } from "../../emulate/source.ts";
import { NO_LIMITS } from "../../emulate/supervisor.ts";
import { architecture } from "../../emulate/toolkit.ts";
import { attemptKernel, type AttemptOptions } from "../attempt.ts";
import type { Judged } from "./verdict.ts";

export interface Request extends AttemptOptions {
  text: string;
  sandbox?: Sandbox;
  submissionPaths?: string[];
  /** Only list its dependencies. */
  isScanOnly?: boolean;
}

export interface Reply {
  judged: Judged;
  /** See listDependencies. */
  dependencies?: string[];
}

const MOST_DIAGNOSTICS = 100;

async function scanRequest({ text, ...options }: Request): Promise<Omit<Reply, "judged">> {
  using scratch = scratchDir();
  const source = readSource(text, options);
  const { computeCapability } = ASSUMED_GPU;
  if (!source.isOrdinary) {
    return { dependencies: await listDependencies(source, computeCapability, scratch.path) };
  }
  const analysis = await analyze(source, architecture(computeCapability, text), scratch.path);
  return { dependencies: listTreeDependencies(analysis) };
}

async function judgeRequest({ text, ...options }: Request): Promise<Reply> {
  let dependencies;
  try {
    const attempt = await attemptKernel(text, {
      ...options,
      onDependencies: (paths) => dependencies = paths,
    });
    const diagnostics = attempt.diagnostics.slice(0, MOST_DIAGNOSTICS);
    return { judged: { ...attempt, diagnostics }, dependencies };
  } catch (error) {
    const status = error instanceof InvalidArgumentError
      ? "unusable"
      : isMachineFailure(error)
      ? "pending"
      : "crashed";
    return { judged: { status, reason: messageOf(error) }, dependencies };
  }
}

const { sandbox, submissionPaths, isScanOnly, ...request } = await json(process.stdin) as Request;
// The limits are on this process and its descendants together.
setConfinement({ limits: NO_LIMITS, sandbox, submissionPaths });
const reply = await (isScanOnly ? scanRequest : judgeRequest)(request);
process.stdout.write(JSON.stringify(reply), () => process.exit());
