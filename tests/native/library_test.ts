// The built library as a file: what it exports, what it needs, and how it installs.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildDir, projectPath } from "../../lib/base/paths.ts";
import { build } from "../../lib/native/build.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";

let built: string | undefined;
const library = (): string => built ??= build();

function output(...command: string[]): string {
  const { status, stdout, stderr } = run(command);
  assert.equal(status, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

// Systems without binutils still have the copies that come with the toolchain's compiler.
const NM = Deno.env.get("NM") ?? "nm";
const READELF = Deno.env.get("READELF") ?? "readelf";

function declaredIn(...headers: string[]): string[] {
  const text = headers.map((header) => readFileSync(projectPath(header), "utf8")).join("\n");
  return [...text.matchAll(/^\w[\w *]* (sgemm_\w+)\(/gm)].map(([, name]) => name).sort();
}

Deno.test("the library exports what its headers declare, and nothing else", () => {
  const exported = output(NM, "--dynamic", "--defined-only", library()).trim().split("\n")
    .map((line) => line.split(" ").at(-1)).sort();
  assert.deepEqual(
    exported,
    declaredIn(
      "native/sgemm.h",
      "native/core/offer.h",
      "native/harness/sgemm_harness.h",
      "native/harness/workbench/workbench.h",
    ),
  );
});

Deno.test("the libraries need only the C library, so they load without a driver or cuBLAS", () => {
  for (const file of [library(), join(buildDir(), "libsgemm_dropin.so")]) {
    const needed = [...output(READELF, "--dynamic", file).matchAll(/\(NEEDED\).*\[(.+?)\.so/g)]
      .map(([, name]) => name);
    assert.ok(needed.includes("libc"));
    assert.deepEqual(
      needed.filter((name) => !/^(lib(c|m|dl|rt|pthread)|ld-linux.*)$/.test(name)),
      [],
    );
  }
});

Deno.test("the manual covers every public function", () => {
  const manual = readFileSync(projectPath("docs/c-api.md"), "utf8");
  assert.deepEqual(declaredIn("native/sgemm.h").filter((name) => !manual.includes(name)), []);
});

Deno.test("the C example builds against the installed package", () => {
  library();
  using box = new Sandbox();
  const prefix = box.path("a prefix");
  output("cmake", "--install", buildDir(), "--prefix", prefix);
  assert.ok(existsSync(join(prefix, "include/sgemm.h")));
  assert.ok(["lib", "lib64"].some((dir) => existsSync(join(prefix, dir, "libsgemm_dropin.so"))));
  assert.ok(!existsSync(join(prefix, "include/sgemm_harness.h")));

  const example = box.path("example");
  output("cmake", "-S", projectPath("examples/c"), "-B", example, `-DCMAKE_PREFIX_PATH=${prefix}`);
  output("cmake", "--build", example);
  const { status, stderr } = run([join(example, "multiply")], {
    env: { CUDA_VISIBLE_DEVICES: "" },
  });
  assert.equal(status, 1);
  assert.match(stderr, /^no GPU: .+\n$/);
});

Deno.test("the native code's own tests, and the GPU ones as far as compiling", () => {
  library();
  const dir = buildDir();
  const targets = ["--target", "host-tests", "gpu-tests"];
  output("flock", join(dir, "build.lock"), "cmake", "--build", dir, "--parallel", "2", ...targets);
  assert.match(output(join(dir, "native_host_test")), /^ok fp32PassesEveryFamily$/m);

  const withoutGpu = run([join(dir, "native_gpu_test")], { env: { CUDA_VISIBLE_DEVICES: "" } });
  assert.equal(withoutGpu.status, 77);
  assert.doesNotMatch(withoutGpu.stdout, /^ok /m);
});
