// The rules of docs/architecture.md.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectPath } from "../lib/base/paths.ts";
import { includesIn } from "../lib/native/headers.ts";
import { files } from "./runner/commands.ts";

const LAYERS = [
  "base",
  "native",
  "results",
  "emulate",
  "measure",
  "present",
  "workbench",
  "notebook",
  "site",
];
const ENTRY_POINTS = ["lib/mod.ts", "lib/workbench/notebook.ts"];

const read = (path) => readFileSync(projectPath(path), "utf8");
const layerOf = (path) => path.startsWith("lib/") ? LAYERS.indexOf(path.split("/")[1]) : -1;
const modules = files(/^lib\/.*\.ts$/, /_test\.ts$/).filter((path) => !ENTRY_POINTS.includes(path));

/** Every module that a file names: imported, re-exported, loaded later or run as a child. */
function dependenciesOf(path) {
  return [...read(path).matchAll(/"((?:\.\.?|lib)\/[\w./]+\.ts)"/g)]
    .map(([, name]) => name.startsWith("lib/") ? name : join(dirname(path), name));
}

Deno.test("lib/ holds its layers and nothing else", () => {
  assert.deepEqual(readdirSync(projectPath("lib")).sort(), [...LAYERS, "mod.ts"].sort());
});

Deno.test("each layer imports only from itself and those above it", () => {
  const edges = modules
    .flatMap((from) => dependenciesOf(from).map((to) => [from, to]));
  assert.ok(edges.length > modules.length);
  const allowed = (from, to) => modules.includes(to) && layerOf(to) <= layerOf(from);
  assert.deepEqual(edges.filter(([from, to]) => !allowed(from, to)), []);
});

Deno.test("the released entry points only re-export", () => {
  for (const path of [...ENTRY_POINTS, "lib/notebook/mod.ts"]) {
    assert.equal(
      read(path).replace(/\/\*[^]*?\*\/|export [^;]* from "[^"]+";/g, "").trim(),
      "",
      path,
    );
  }
});

Deno.test("flags and printing belong to scripts/", () => {
  const childPrograms = /\/(target|gpu_host|nvrtc_host|attempt_host)\.ts$/;
  const offending = /"commander"|\bprocess\.(argv|exitCode =[^=])|Deno\.args|console\.log/;
  assert.deepEqual(
    modules.filter((path) => !childPrograms.test(path) && offending.test(read(path))),
    [],
  );
});

Deno.test("kernels/ has only lessons at its top, and the engine is named for no rung", () => {
  const others = readdirSync(projectPath("kernels")).filter((name) =>
    !/^v\d+[a-z]?_\w+\.cu$/.test(name)
  );
  assert.deepEqual(others.sort(), ["common", "engine", "starters"]);
  assert.deepEqual(files(/^kernels\/engine\/.*\bv\d/), []);
});

Deno.test("lessons and the engine include no cost model", () => {
  for (const path of files(/^kernels\/(v[^/]+|engine\/.*\.(cuh|h))$/)) {
    const foreign = includesIn(read(path)).filter((name) =>
      !/^(common|engine)\//.test(name) || name.includes("cost")
    );
    assert.deepEqual(foreign, [], path);
  }
});
