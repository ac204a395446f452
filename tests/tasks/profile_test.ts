import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { METRICS } from "../../lib/results/profile/metrics.ts";
import { readProfiles } from "../../lib/results/profile/store.ts";
import { fakeNcu } from "../fixtures/fake_programs.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";

function profile(box: Sandbox, args: string, env: Record<string, string> = {}) {
  const result = run(denoRun("scripts/profile.ts", "--out", box.path("out"), ...args.split(" ")), {
    cwd: box.dir,
    env: {
      ...fakeEnv(),
      ...fakeNcu(box),
      ...env,
    },
  });
  const saved = readProfiles(box.path("out"));
  return {
    ...result,
    saved,
    launches: Object.fromEntries(saved.map((p) => [p.kernel, p.launches.map(({ name }) => name)])),
    calls: readFileSync(box.path("ncu.log"), "utf8").split("\n").filter(Boolean),
  };
}

const RAGGED = "--kernels v0_naive,v7_wmma,v9b_fp16x3,cublas --shapes 33x35x37";
const LAUNCHES = {
  v0_naive: ["v0_naive_product"],
  v9b_fp16x3: ["v9b_fp16x3_split", "v9b_fp16x3_product"],
  cublas: ["cublas_product"],
};

Deno.test("one ncu process profiles every kernel and leaves the clocks alone", () => {
  using box = new Sandbox();
  const { status, stdout, stderr, calls, saved, launches } = profile(box, RAGGED);
  assert.equal(status, 0, stderr);
  assert.equal(calls.length, 1);
  assert.match(calls[0], /--clock-control none/);
  assert.deepEqual(launches, LAUNCHES);
  assert.deepEqual([saved[1].metrics.durationNs, saved[1].ncu], [2000, "1.2.3.0"]);
  assert.match(stdout, /v7_wmma: not supported/);
});

Deno.test("launches that streams cannot tell apart are profiled kernel by kernel", () => {
  using box = new Sandbox();
  assert.deepEqual(profile(box, RAGGED, { FAKE_NCU: "one-stream" }).launches, LAUNCHES);
});

Deno.test("a kernel that faults costs only its own profile", () => {
  using box = new Sandbox();
  const { status, stderr, launches } = profile(box, "--kernels v0_naive,cublas --shapes 32", {
    FAKE_NCU: "fault:v0_naive",
  });
  assert.deepEqual([status, Object.keys(launches)], [1, ["cublas"]]);
  assert.match(stderr, /error: v0_naive: LaunchFailed/);
});

Deno.test("beside a bench run it draws the roofline", () => {
  using box = new Sandbox();
  const args = "--kernels v1_coalesce,cublas --shapes 64";
  const bench = run(denoRun("scripts/bench.ts", "--out", box.path("out"), ...args.split(" ")), {
    env: fakeEnv(),
  });
  assert.equal(bench.status, 0, bench.stderr);
  assert.equal(JSON.parse(profile(box, `${args} --json`).stdout).files.length, 3);
  assert.match(readFileSync(box.path("out", "roofline.csv"), "utf8"), /\nv1_coalesce,.*,4096,128,/);
  assert.ok(existsSync(box.path("out", "roofline.png")));
});

Deno.test("each obstacle gets one line and leaves no file", () => {
  const cases: [string, Record<string, string>, number, RegExp][] = [
    ["--shapes 32", { FAKE_NCU: "denied" }, 1, /ERR_NVGPUCTRPERM.*RestrictProfilingToAdminUsers/],
    ["--shapes 32", { SGEMM_NCU: "absent" }, 1, /SGEMM_NCU names absent/],
    ["--shapes 32", fakeEnv("gpu:absent"), 3, /GPU/],
    ["--kernels v0_nave", {}, 2, /v0_naive/],
    ["--shapes 2000000", {}, 1, /too large/],
    ["--import absent.csv", {}, 2, /no such file/],
    ["--import a.csv --kernels cublas", {}, 2, /--import takes no/],
  ];
  for (const [args, env, code, cause] of cases) {
    using box = new Sandbox();
    const { status, stderr, calls } = profile(box, args, env);
    assert.match(stderr, cause);
    assert.deepEqual([status, stderr.trim().split("\n").length], [code, 1]);
    assert.deepEqual(readdirSync(box.path("out")), []);
    assert.ok(calls.length <= 1);
  }
});

const detailsPage = (...rows: string[][]) =>
  [["ID", "Kernel Name", "Metric Name", "Metric Unit", "Metric Value"], ...rows]
    .map((row) => `"${row.join('","')}"\n`).join("");

Deno.test("--import shows every metric that it knows, also outside the summary's columns", () => {
  using box = new Sandbox();
  box.write(
    "a.csv",
    detailsPage(
      ["0", "mm", "dram__bytes_read.sum", "byte", "2,000,000"],
      ["0", "mm", "dram__bytes_write.sum", "byte", "500,000"],
      ["0", "mm", "gpu__time_duration.sum", "ns", "100,000"],
    ),
  );
  assert.match(
    profile(box, "--import a.csv").stdout,
    /DRAM traffic +2\.5 MB\nDRAM bandwidth +25 GB\/s/,
  );

  const units = { ns: "ns", bytes: "byte", "%": "%" };
  const collected = Object.values(METRICS).filter(({ ncu }) => ncu);
  box.write(
    "b.csv",
    detailsPage(...collected.map(({ ncu, unit }) => ["0", "mm", ncu, units[unit] ?? "", "7"])),
  );
  const { stdout } = profile(box, "--import b.csv");
  for (const { label } of Object.values(METRICS)) {
    assert.match(stdout, new RegExp(`^${label} +\\d`, "m"));
  }
});

Deno.test("--import shows by kernel what it cannot combine over launches", () => {
  using box = new Sandbox();
  box.write(
    "a.csv",
    detailsPage(
      ["0", "split", "Theoretical Occupancy", "%", "25"],
      ["1", "mm", "Theoretical Occupancy", "%", "50"],
      ["2", "mm", "Theoretical Occupancy", "%", "75"],
      ["2", "mm", "Stall Barrier", "inst", "1.5"],
    ),
  );
  assert.match(
    profile(box, "--import a.csv").stdout,
    /Theoretical occupancy +– +25\.0% +50\.0% to 75\.0%\nStall.*barrier +– +– +1\.5/,
  );
});

Deno.test("--import says so when it knows none of a file's metrics", () => {
  for (
    const row of [["sm__sass_ffma.sum", "inst", "1,000"], ["gpu__time_duration.sum", "ns", "n/a"]]
  ) {
    using box = new Sandbox();
    box.write("a.csv", detailsPage(["0", "mm", ...row]));
    const { status, stdout, stderr, saved } = profile(box, "--import a.csv");
    assert.deepEqual([status, stdout, saved], [2, "", []]);
    assert.match(stderr, new RegExp(`knows none of the metrics.*${row[0]}`));
  }
});

Deno.test("--import needs neither a GPU nor ncu", () => {
  using box = new Sandbox();
  box.write("a.csv", '"ID","Kernel Name","gpu__time_duration.sum"\n"","","us"\n"0","f","1.50"\n');
  const env = { ...fakeEnv("gpu:absent"), SGEMM_NCU: "absent" };
  const [imported] =
    JSON.parse(profile(box, "--import a.csv --label mine --json", env).stdout).profiles;
  assert.deepEqual([imported.kernel, imported.metrics], ["mine", { durationNs: 1500 }]);
});
