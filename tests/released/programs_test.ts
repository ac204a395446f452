// Programs that follow the user docs of 1a971dc. Each asserts its own outcomes.
import { dirname } from "node:path";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { exited, here, LIBRARY, NO_GPU, program } from "./support.ts";

const RECORDED = { ...NO_GPU, SGEMM_RUN: here("stored") };

const PROGRAMS = {
  api: { FAKE_SGEMM_DEFECTS: "v0_naive:wrong,v6b_ptx:fault" },
  api_no_gpu: NO_GPU,
  display: NO_GPU,
  course: RECORDED,
  lesson: RECORDED,
  primer: NO_GPU,
  workbench: {},
};

for (const [name, env] of Object.entries(PROGRAMS)) {
  Deno.test(`the released program ${name}.ts still works`, () => {
    using box = new Sandbox();
    exited(0, program(box, name, env));
  });
}

for (const [whose, folder] of [["the release's", "programs/c"], ["today's", "../../native"]]) {
  Deno.test(`the released C program works with ${whose} header and today's library`, () => {
    using box = new Sandbox();
    const compile = [
      Deno.env.get("CC") ?? "cc",
      "-std=c11",
      "-Wall",
      "-Werror",
      "-I",
      here(folder),
    ];
    const link = [LIBRARY, "-Xlinker", `-rpath=${dirname(LIBRARY)}`, "-Wl,--allow-shlib-undefined"];
    exited(0, run([...compile, here("programs/c/program.c"), ...link, "-o", box.path("program")]));
    exited(0, run([box.path("program")], { env: NO_GPU }));
  });
}
