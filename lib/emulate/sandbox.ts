// What the compiler and the program of an untrusted file may read, write and see of the environment.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import process from "node:process";
import { InvalidArgumentError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { projectPath, ROOT } from "../base/paths.ts";
import { findProgram } from "../base/tools.ts";
import { buildSupervisor } from "./supervisor.ts";
import { listProjectSourceDirectories, requireNvcc } from "./toolkit.ts";

export interface Sandbox {
  /** "landlock", or the path of bwrap. */
  mechanism: string;
  /** The system's libraries, the compilers and this project's code. */
  toolchainPaths: string[];
  /** For the compilers and the JavaScript runtime. It has nothing else of the user's. */
  toolEnvironment: Record<string, string>;
  /** For the emulator. It is empty unless the C++ runtime is found through LD_LIBRARY_PATH. */
  programEnvironment: Record<string, string>;
}

/** What one command needs beyond the toolchain. */
export interface Access {
  /** Its working directory, and the only one that it may write to. */
  writableDirectory: string;
  readablePaths?: string[];
  /** Whether it gets `toolEnvironment`. */
  isTool?: boolean;
  needsGpu?: boolean;
}

const SYSTEM_PATHS = [
  ...["/bin", "/lib", "/lib32", "/lib64", "/nix/store", "/etc/ld.so.cache", "/etc/alternatives"],
  ...["bin", "include", "lib", "lib32", "lib64", "libexec"].map((name) => `/usr/${name}`),
  ...["/usr/local/include", "/usr/local/lib", "/sys/devices/system", "/sys/fs/cgroup"],
  ...["/proc/cpuinfo", "/proc/meminfo", "/proc/sys/vm"],
];
const GPU_PATHS = ["/sys", "/proc/driver", "/proc/devices", "/proc/modules"];
const DEVICE_PATHS = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];
/** Of a compiler's prefix, which may be a home directory, only these are the toolchain. */
const PREFIX_ENTRIES = "{bin,include,lib,lib64,libexec,nvvm,targets,*-linux-gnu}";
const PROJECT_ENTRIES = [
  "kernels",
  "native",
  "lib",
  "dist",
  "deno.json",
  "deno.lock",
  "package.json",
];
const TOOL_VARIABLES = [
  ...["NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "LD_LIBRARY_PATH"],
  ...["CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"],
];

/** The host compiler that nvcc runs, and the assembler and linker that it runs in turn. */
function findHostTools(): string[] {
  const { NVCC_CCBIN, NVCC_PREPEND_FLAGS = "", NVCC_APPEND_FLAGS = "", PATH } = process.env;
  const named = /-ccbin[= ]+(\S+)/.exec(`${NVCC_APPEND_FLAGS} ${NVCC_PREPEND_FLAGS}`)?.[1];
  const compiler = named ?? NVCC_CCBIN ?? "gcc";
  return [compiler, `${compiler}/gcc`, "as", "ld"].flatMap((name) => findProgram(name, PATH) ?? []);
}

/** The directories of the driver and of cuBLAS, wherever the loader found them for this process. */
function listGpuLibraryDirectories(): string[] {
  const maps = fs.readFileSync("/proc/self/maps", "utf8");
  return [...maps.matchAll(/ (\/.*)\/lib(?:cuda|cublas|nvidia-ml)\.so/g)].map(([, path]) => path);
}

/** What Deno or Node reads to run a module of this project. */
function findRuntimeAccess(): { paths: string[]; environment: Record<string, string> } {
  const paths = [process.execPath, resolve(process.execPath, "..", "..", "lib")];
  for (let directory = ROOT; directory !== sep; directory = dirname(directory)) {
    const modules = join(directory, "node_modules");
    if (fs.existsSync(modules)) paths.push(modules, join(directory, "package.json"));
  }
  // Node does not start if it cannot read OpenSSL's configuration.
  if (!("Deno" in globalThis)) return { paths, environment: { OPENSSL_CONF: "/dev/null" } };
  const { stdout } = spawnSync(process.execPath, ["info", "--json"], { encoding: "utf8" });
  const { denoDir, npmCache, typescriptCache } = JSON.parse(stdout);
  return {
    paths: [...paths, npmCache, join(typescriptCache, "file", projectPath("lib"))],
    environment: { DENO_DIR: denoDir, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" },
  };
}

const listFlags = (flag: string, paths: string[]) =>
  [...new Set(paths)].map((path) => `${flag}=${path}`);

/** Why the mechanism cannot run a command on this machine, or undefined if it can. */
function probeMechanism(mechanism: string, toolchainPaths: string[]): string | undefined {
  const flags = [`--sandbox=${mechanism}`, ...listFlags("--read", toolchainPaths)];
  const { status, stderr } = spawnSync(buildSupervisor(), [...flags, "--", "/bin/sh", "-c", ":"], {
    encoding: "utf8",
  });
  return status === 0 ? undefined : stderr.trim().split("\n")[0];
}

/** Landlock, or else bubblewrap. Throws if neither works, or if it would expose `privatePaths`. */
export function createSandbox(privatePaths: string[]): Sandbox {
  const tools = [requireNvcc(), ...findHostTools()].map((path) => resolve(path));
  const runtime = findRuntimeAccess();
  const prefixes = tools.flatMap((path) => [path, fs.realpathSync(path)])
    .map((path) => resolve(path, "..", ".."));
  const toolchainPaths = [
    ...SYSTEM_PATHS,
    ...[...new Set(prefixes)].flatMap((prefix) =>
      fs.globSync(PREFIX_ENTRIES, { cwd: prefix }).map((name) => join(prefix, name))
    ),
    ...listGpuLibraryDirectories(),
    ...runtime.paths,
    ...PROJECT_ENTRIES.map((name) => projectPath(name)),
  ].filter((path) => fs.existsSync(path));

  for (const path of privatePaths) {
    const exposing = toolchainPaths.find((each) => isInside(path, each));
    if (!exposing) continue;
    throw new InvalidArgumentError(
      `${path} is inside ${exposing}, which every submission may read; move it elsewhere`,
    );
  }

  const variables = TOOL_VARIABLES.filter((name) => process.env[name] !== undefined);
  const toolEnvironment = {
    ...Object.fromEntries(variables.map((name) => [name, process.env[name]!])),
    ...runtime.environment,
    PATH: [...new Set([...tools.map((path) => dirname(path)), "/usr/bin", "/bin"])].join(":"),
  };
  const runtimeDirectory = process.env.LD_LIBRARY_PATH?.split(":")
    .find((directory) => fs.existsSync(join(directory, "libstdc++.so.6")));
  const programEnvironment: Record<string, string> = runtimeDirectory
    ? { LD_LIBRARY_PATH: runtimeDirectory }
    : {};
  const access = { toolchainPaths, toolEnvironment, programEnvironment };
  const landlockProblem = probeMechanism("landlock", toolchainPaths);
  if (!landlockProblem) return { mechanism: "landlock", ...access };
  const bwrap = findProgram("bwrap", process.env.PATH);
  const bwrapProblem = bwrap ? probeMechanism(bwrap, toolchainPaths) : "bwrap is not on PATH";
  if (!bwrapProblem) return { mechanism: resolve(bwrap!), ...access };
  throw new InvalidArgumentError(
    `this system has no sandbox (${landlockProblem}; ${bwrapProblem}). Install bubblewrap, or ` +
      "pass --no-sandbox to run the submissions with your own rights",
  );
}

/** The supervisor's flags, environment and working directory for one command. */
export function describeSandbox(
  { mechanism, toolchainPaths, toolEnvironment, programEnvironment }: Sandbox,
  { writableDirectory, readablePaths = [], isTool, needsGpu }: Access,
): { sandboxFlags: string[]; env: Record<string, string>; cwd: string } {
  const gpuDevices = needsGpu ? fs.globSync("/dev/{nvidia*,dxg}") : [];
  const sourcePaths = listProjectSourceDirectories();
  const gpuPaths = needsGpu ? GPU_PATHS : [];
  return {
    sandboxFlags: [
      ...[`--sandbox=${mechanism}`, `--write=${writableDirectory}`],
      ...listFlags("--read", [...toolchainPaths, ...sourcePaths, ...gpuPaths, ...readablePaths]),
      ...listFlags("--device", [...DEVICE_PATHS, ...gpuDevices]),
    ],
    env: isTool
      ? { ...toolEnvironment, HOME: writableDirectory, TMPDIR: writableDirectory }
      : programEnvironment,
    cwd: writableDirectory,
  };
}
