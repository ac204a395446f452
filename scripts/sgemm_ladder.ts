#!/usr/bin/env node
// The `sgemm-ladder` command of the installed package: the tasks that need no checkout.
import { readFileSync } from "node:fs";
import process from "node:process";
import { messageOf } from "../lib/base/errors.ts";
import { oneOf } from "../lib/base/names.ts";
import { projectPath } from "../lib/base/paths.ts";
import { EXIT } from "./cli/mod.ts";

const TASKS: Record<string, () => Promise<unknown>> = {
  try: () => import("./try.ts"),
  explain: () => import("./explain.ts"),
  tune: () => import("./tune.ts"),
  ladder: () => import("./ladder.ts"),
  grade: () => import("./grade.ts"),
  accelerate: () => import("./accelerate.ts"),
  bench: () => import("./bench.ts"),
  verify: () => import("./verify.ts"),
  profile: () => import("./profile.ts"),
  plot: () => import("./plot.ts"),
  compare: () => import("./compare.ts"),
  build: () => import("./build.ts"),
  doctor: () => import("./doctor.ts"),
};

const HELP =
  `Judges, times and explains CUDA SGEMM kernels, yours and ours, from naive to past cuBLAS.

Usage: sgemm-ladder TASK [options]     each task has its own --help
       sgemm-ladder --version

Tasks: ${Object.keys(TASKS).join(", ")}

The kernels are built into a cache folder on first use, which takes nvcc, cuBLAS and CMake.
SGEMM_LIBRARY names a libsgemm.so to use instead, and SGEMM_CACHE another cache folder.`;

function choose(name: string): () => Promise<unknown> {
  try {
    return TASKS[oneOf("task", name, Object.keys(TASKS))];
  } catch (error) {
    console.error(`error: ${messageOf(error)}`);
    return process.exit(EXIT.badInput);
  }
}

// The task's script reads the arguments that remain.
const [name = "help"] = process.argv.splice(2, 1);
process.env.SGEMM_COMMAND = "sgemm-ladder";
if (["help", "--help", "-h"].includes(name)) console.log(HELP);
else if (name === "--version") {
  console.log(JSON.parse(readFileSync(projectPath("package.json"), "utf8")).version);
} else await choose(name)();
