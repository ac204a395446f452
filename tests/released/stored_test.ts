// The files that releases stored, opened by the tasks. programs/course.ts opens them too.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import Papa from "papaparse";
import { readPrograms } from "../../lib/results/programs.ts";
import { readResults } from "../../lib/results/mod.ts";
import { Sandbox } from "../fixtures/sandbox.ts";
import { near } from "./programs/checks.ts";
import { exited, here, task } from "./support.ts";

const records = (path) =>
  Papa.parse(readFileSync(path, "utf8"), { header: true, skipEmptyLines: true }).data;

function withStored(): Sandbox {
  const box = new Sandbox();
  cpSync(here("stored"), box.dir, { recursive: true });
  return box;
}

Deno.test("compare reads every stored row", () => {
  using box = withStored();
  const pairs = JSON.parse(exited(0, task(box, "compare . raw.csv --json")));
  assert.equal(pairs.length, 22);
  for (
    const { kernel, suite, m, n, k, inputs, status, gflops, error } of records(box.path("raw.csv"))
  ) {
    const key = [kernel, suite, `${m}x${n}x${k}`, inputs].join();
    const { b } = pairs.find((p) => [p.kernel, p.suite, p.shape, p.inputs].join() === key);
    assert.equal(b.status, status);
    near(b.gflops ?? 0, Number(gflops));
    near(b.error ?? 0, Number(error));
  }
});

Deno.test("plot draws all that the stored run has data for, and joins it to its profiles", () => {
  using box = withStored();
  exited(0, task(box, "plot raw.csv --out plots --svg"));
  for (const name of ["hero", "hero-511x513x1025", "error", "sweep", "auto", "roofline"]) {
    assert.ok(existsSync(box.path("plots", `${name}.png`)), name);
    assert.match(readFileSync(box.path("plots", `${name}.svg`), "utf8"), /H100/);
  }
  const point = records(box.path("plots/roofline.csv")).find((p) => p.kernel === "v9b_fp16x3");
  assert.equal(point.class, "fp32-split");
  const expected = { gflops: 213044, dram_bytes: 610644736, ceiling_tf32_gflops: 401136 };
  for (const [column, value] of Object.entries(expected)) near(Number(point[column]), value);
});

Deno.test("publish accepts every stored row, profile and program", () => {
  using box = withStored();
  const printed = exited(0, task(box, "publish . calls --dry-run"));
  assert.match(printed, /\b26 rows.*\b4 profiles.*\b20 runs of programs/);
});

Deno.test("every cell of programs.csv is read", () => {
  const [expected, rows] = [records(here("stored/programs.csv")), readPrograms(here("stored"))];
  assert.equal(rows.length, 20);
  for (const [index, { format_version: _, step_ms, ...cells }] of expected.entries()) {
    for (const [field, cell] of Object.entries({ stepMs: step_ms, ...cells })) {
      assert.equal(String(rows[index][field] ?? ""), cell, `row ${index}, ${field}`);
    }
  }
});

Deno.test("a stored call keeps its layout, batch, beta and host time", () => {
  const expected = records(here("stored/calls/raw.csv"));
  const rows = readResults(here("stored/calls"));
  assert.equal(rows.length, 4);
  for (const [index, { layout, batch, beta, host_us, gflops }] of expected.entries()) {
    const row = rows[index];
    assert.deepEqual(
      [row.layout, row.batch ?? 1, row.beta ?? 0, row.hostUs],
      [layout, Number(batch || 1), Number(beta), Number(host_us)],
    );
    near(row.gflops, Number(gflops));
  }
});

Deno.test("bench --tuned runs the stored settings", () => {
  using box = withStored();
  const line = "bench --tuned --kernels v6b_ptx --shapes 8 --json --out out";
  const row = JSON.parse(exited(0, task(box, line))).rows.find((r) => r.kernel === "v6b_ptx_tuned");
  assert.deepEqual([row.status, row.tuning], ["ok", "STAGES=2 BK=8"]);
});
