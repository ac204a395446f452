// Which CUDA scripts/run installs, against a fake nvidia-smi.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { projectPath } from "../../lib/base/paths.ts";
import { findProgram } from "../../lib/base/tools.ts";
import { FakeMachine, INSTALLERS } from "../fixtures/fake_machine.ts";

const gpus = (driver: string, ...capabilities: string[]) =>
  `printf '${driver}, %s\\n' ${capabilities.join(" ")}`;
const beforeCapabilities = (driver: string) =>
  `case $1 in *compute_cap) echo 'Field "compute_cap" is not a valid field to query.'; exit 2 ;; esac
   echo ${driver}`;
const V100 = gpus("580.95.05", "7.0");
const H100 = gpus("580.95.05", "9.0");
const BROKEN = "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18";

const CASES: [what: string, smi: string | undefined, environment: string, warning?: RegExp][] = [
  ["no driver", undefined, "default"],
  ["a broken driver", BROKEN, "default"],
  ["a T4 on driver 580", gpus("580.65.06", "7.5"), "default"],
  ["a Blackwell on a later driver", gpus("610.12", "12.0"), "default"],
  ["an H100 on driver 575", gpus("575.57.08", "9.0"), "cuda12"],
  ["a T4 on driver 525", gpus("525.60.13", "7.5"), "cuda12"],
  ["a V100", V100, "cuda12"],
  ["a V100 among others", gpus("580.95.05", "9.0", "7.0", "8.6"), "cuda12"],
  ["a V100 beside a lost GPU", `echo 'GPU is lost' >&2; ${V100}; exit 15`, "cuda12"],
  ["a Pascal beside an Ada", gpus("580.95.05", "6.1", "8.9"), "default"],
  ["a Pascal alone", gpus("580.95.05", "6.1"), "cuda12", /capability 6\.1, and only 7\.0/],
  ["a GPU of unknown capability", gpus("550.54", "'[N/A]'"), "cuda12"],
  ["driver 470", beforeCapabilities("470.256.02"), "cuda12", /driver 470 is too old .* 525/],
];

for (const [what, smi, environment, warning] of CASES) {
  Deno.test(`${what} gets the environment ${environment}`, () => {
    using box = new FakeMachine({ conda: INSTALLERS.conda, ...smi && { "nvidia-smi": smi } });
    const { stdout, stderr } = box.variable("CUDACXX");
    assert.equal(stdout, `${box.root}/.pixi/envs/${environment}/bin/nvcc`, stderr);
    assert.match(stderr, environment === "cuda12" ? /with CUDA 12\.9/ : /with CUDA 13\.0/);
    assert.match(/^warning: .*/m.exec(stderr)?.[0] ?? "", warning ?? /^$/);
  });
}

Deno.test("an nvidia-smi that hangs is given up on", () => {
  using box = new FakeMachine({
    conda: INSTALLERS.conda,
    "nvidia-smi": "exec sleep 60",
    // The same limits, in hundredths of a second.
    timeout: `for word; do shift; case $word in [0-9][0-9]) word=0.$word ;; esac
      set -- "$@" "$word"; done; exec ${findProgram("timeout", process.env.PATH)} "$@"`,
  });
  const { stdout, stderr } = box.variable("USED");
  assert.equal(stdout, "default");
  assert.match(stderr, /^warning: nvidia-smi does not answer; SGEMM_CUDA/);
});

Deno.test("while the driver is down, the release that is installed stays", () => {
  using box = new FakeMachine({ conda: INSTALLERS.conda, "nvidia-smi": V100 });
  box.variable("USED");
  box.program("nvidia-smi", BROKEN);
  assert.deepEqual(box.variable("USED"), { status: 0, stdout: "cuda12", stderr: "" });
});

Deno.test("SGEMM_CUDA overrides the machine, and each release has its own ncu", () => {
  using box = new FakeMachine({ conda: INSTALLERS.conda, "nvidia-smi": V100 });
  const manifest = readFileSync(projectPath("pixi.toml"), "utf8");
  for (const [cuda, expected] of [["", "12"], ["13", "13"], ["12.9", "12"]]) {
    box.env.SGEMM_CUDA = cuda;
    const [plain, profiling] = [box.variable("USED"), box.variable("USED", "--with-ncu")];
    assert.ok(manifest.includes(`\n${plain.stdout} = ["cuda${expected}"]`), plain.stdout);
    assert.ok(manifest.includes(`\n${profiling.stdout} = ["cuda${expected}", "ncu${expected}"]`));
  }
  box.env.SGEMM_CUDA = "11";
  assert.deepEqual(box.start("bench"), {
    status: 2,
    stdout: "",
    stderr: 'error: SGEMM_CUDA must be 12 or 13, not "11"\n',
  });
});

Deno.test("a build of the other release is configured again, but not one of the same with ncu", () => {
  using box = new FakeMachine({ conda: INSTALLERS.conda, "nvidia-smi": H100 });
  const cache = box.write(
    "clone/build/CMakeCache.txt",
    `CMAKE_CUDA_COMPILER:STRING=${box.variable("CUDACXX").stdout}\n` +
      `CMAKE_HOME_DIRECTORY:INTERNAL=${box.root}\n`,
  );
  box.start("bench");
  box.start("--with-ncu", "profile");
  assert.ok(existsSync(cache));
  box.program("nvidia-smi", V100);
  const ownFile = box.write("clone/build/notes.txt", "");
  assert.match(box.start("bench").stderr, /build was made with another CUDA/);
  assert.deepEqual([cache, `${cache}.previous`, ownFile].map(existsSync), [false, true, true]);
});

Deno.test("a build/ that the user configured with their own compiler is left as it is", () => {
  using box = new FakeMachine({ conda: INSTALLERS.conda, "nvidia-smi": H100 });
  assert.equal(box.variable("SGEMM_BUILD_DIR").stdout, "build");
  const settings = `CMAKE_CUDA_COMPILER:STRING=${box.program("nvcc", "")}\n` +
    `CMAKE_HOME_DIRECTORY:INTERNAL=${box.root}\n`;
  const cache = box.write("clone/build/CMakeCache.txt", settings);
  box.write("clone/build/notes.txt", "");
  assert.equal(box.start("try", "--help").stderr, "");
  assert.equal(box.variable("SGEMM_BUILD_DIR").stdout, "build-toolchain");
  assert.deepEqual(readdirSync(box.path("clone/build")).sort(), ["CMakeCache.txt", "notes.txt"]);
  assert.equal(readFileSync(cache, "utf8"), settings);
});
