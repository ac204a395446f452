// The program in which a user's or a tuned kernel meets the GPU. Whatever the kernel does, only
// this process suffers. Its arguments are a Setup in JSON and the arena's file. It answers the `run`
// lines of machine.ts, and Requests in JSON.
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { CudaError, messageOf, UnsupportedError } from "../base/errors.ts";
import { REPLY_MARK } from "../emulate/child.ts";
import { Mark } from "../emulate/inspect.ts";
import { benchJobs } from "../measure/bench/bench.ts";
import { planJobs } from "../measure/verify/plan.ts";
import { baselineFaults, selectGpu } from "../native/device.ts";
import { native } from "../native/library.ts";
import { functionsOf } from "../native/open.ts";
import { Problem, type ProblemSpec } from "../native/problem.ts";
import { listKernels } from "../native/registry.ts";
import { drawMap } from "./judge/error_map.ts";
import type { Addition, Autopsy, Measurement, Request, Setup } from "./gpu.ts";
import { audit } from "./timer_audit.ts";

const libc = functionsOf("libc.so.6", {
  prctl: { parameters: ["i32", "i64"], result: "i32" },
  fflush: { parameters: ["address"], result: "i32" },
});

/** An endless kernel must not keep the GPU after the notebook that started it has died. */
function dieWithParent(): void {
  const [PR_SET_PDEATHSIG, SIGKILL] = [1, 9];
  libc.prctl(PR_SET_PDEATHSIG, SIGKILL);
}

function add(kernel: Addition): void {
  const { name, gate } = kernel;
  if ("plugin" in kernel) {
    return native().sgemm_add_plugin(name, kernel.plugin, name, kernel.declared ? "" : gate);
  }
  const { entry, bm, bn, threads } = kernel.bare;
  native().sgemm_add_cubin(name, kernel.cubin, entry, bm, bn, threads, gate);
}

let arena = { address: 0n, bytes: 0 };

function run(name: string, path: string, [gate, ...numbers]: string[]): void {
  const [integers, m, n, k, alpha, beta, lda, ldb, ldc, ...starts] = numbers.map(Number);
  const file = new Uint8Array(readFileSync(path));
  const host = new Float32Array(file.buffer);
  if (file.length > arena.bytes) {
    const address = new BigUint64Array(1);
    if (arena.bytes) native().sgemm_free(arena.address);
    native().sgemm_malloc(file.length, address);
    arena = { address: address[0], bytes: file.length };
  }
  const [a, b, c] = starts.map((start) => arena.address + BigInt(4 * start));
  native().sgemm_upload(arena.address, host, file.length);
  // An upload may return before it has landed, and the kernel may be on any stream.
  native().sgemm_synchronize();
  native().sgemm_run_unaided(name, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  native().sgemm_synchronize();

  const [after, findings] = [new Float32Array(host.length), new Float64Array(3 * m * n)];
  native().sgemm_download(after, arena.address, file.length);
  const [oldA, oldB, oldC] = starts.map((start) => host.subarray(start));
  // deno-fmt-ignore
  native().sgemm_judge(gate, integers, m, n, k, alpha, oldA, lda, oldB, ldb, beta, oldC,
    after.subarray(starts[2]), ldc, findings);
  writeFileSync(path, Buffer.concat([after, findings].map(({ buffer }) => new Uint8Array(buffer))));
}

async function measure(request: Measurement) {
  const { guest, kernels, shapes, baseline, secondsPerKernel } = request;
  request.add?.forEach(add);
  // The judge may have found that it keeps to another bound.
  if (guest && "plugin" in guest.kernel) add(guest.kernel);
  const gpu = selectGpu();
  const jobs = planJobs({ kernels, shapes }, [], gpu).map((job) => ({
    ...job,
    kernels: job.kernels.filter(({ kind }) => baseline || kind !== "baseline"),
    secondsPerKernel,
  }));
  const varying = guest?.varying ? [guest.kernel.name] : [];
  const rows = await benchJobs(gpu, jobs, request.timing, { blank: guest?.blank, varying });
  return {
    rows: rows.map((row) => row.kernel === guest?.kernel.name ? audit(row, guest, gpu) : row),
  };
}

function autopsy(name: string, shape: ProblemSpec): Autopsy {
  const { gate } = listKernels().find((kernel) => kernel.name === name)!;
  using problem = new Problem(shape);
  const first = problem.verify(name);
  const ratios = first.wrong + first.nonFiniteMismatches ? problem.read("ratio", gate) : undefined;
  const map = ratios && drawMap(shape.m, shape.n, (row, col) => {
    const ratio = ratios[row * shape.n + col];
    return ratio <= 1 ? Mark.right : Number.isFinite(ratio) ? Mark.wrong : Mark.nan;
  });
  const repeats = [1, 2, 3].every(() => problem.verify(name).hash === first.hash);
  return { repeats, guardsIntact: first.guardsIntact, inputsIntact: first.inputsIntact, map };
}

async function answer(line: string, load: () => string, arenaPath: string): Promise<object> {
  try {
    if (line.startsWith("run ")) {
      run(load(), arenaPath, line.split(" ").slice(1));
      return {};
    }
    const request: Request = JSON.parse(line);
    if ("autopsy" in request) return autopsy(load(), request.autopsy);
    if (request.measure.guest) load();
    return await measure(request.measure);
  } catch (error) {
    if (error instanceof CudaError) return { fault: error.message };
    return { [error instanceof UnsupportedError ? "refused" : "error"]: messageOf(error) };
  }
}

function reply(message: object): void {
  libc.fflush(0n); // what the kernel printed
  const bytes = new TextEncoder().encode(`${REPLY_MARK}${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}

async function serve([setupText, arenaPath]: string[]): Promise<void> {
  dieWithParent();
  const { device, kernelFile, profile }: Setup = JSON.parse(setupText);
  selectGpu(device);
  let loaded: Addition | undefined;
  const load = () => {
    if (!loaded) add(loaded = JSON.parse(readFileSync(kernelFile!, "utf8")));
    return loaded!.name;
  };
  if (profile) return native().sgemm_profile(new Problem(profile).handle, load());
  baselineFaults(); // starts CUDA and cuBLAS
  reply({});
  for await (const line of createInterface({ input: process.stdin })) {
    reply(await answer(line, load, arenaPath));
  }
}

try {
  await serve(process.argv.slice(2));
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
