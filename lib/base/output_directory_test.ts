import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { OutputDirectory, writeOutputFile } from "./output_directory.ts";

const readContents = (box) =>
  readdirSync(box.dir).filter((name) => name[0] !== ".").sort()
    .map((name) => `${name.replace(/-\w+/, "")}=${readFileSync(box.path(name))}`);

Deno.test("a generated file that someone has edited, or that was never ours, is not lost", () => {
  using box = new Sandbox();
  const write = (files) =>
    new OutputDirectory("x", box.dir).writeFiles(new Map(Object.entries(files)));
  box.write("a.csv", "theirs");
  write({ "a.csv": "1", "b.csv": "1", "c.csv": "1", "d.csv": "1" });
  for (const name of ["b.csv", "c.csv"]) box.write(name, "edited");
  write({ "a.csv": "2", "b.csv": "1" });
  assert.deepEqual(readContents(box), [
    ...["a.csv=2", "a.yours.csv=theirs", "b.csv=edited", "c.csv=edited"],
  ]);
  write({ "b.csv": "2" });
  assert.deepEqual(readContents(box), [
    ...["a.yours.csv=theirs", "b.csv=2", "b.yours.csv=edited", "c.csv=edited"],
  ]);
});

Deno.test("a single output replaces only its own earlier version, or an empty file", () => {
  using box = new Sandbox();
  const out = new OutputDirectory("x", box.dir);
  for (const [name, text] of [["a.json", "1"], ["b.json", "1"], ["a.json", "2"]]) {
    out.addFile(name, text);
  }
  writeOutputFile(box.write("c.png", "theirs"), "1");
  writeOutputFile(box.write("d.png", ""), "1");
  assert.deepEqual(readContents(box), [
    ...["a.json=2", "b.json=1", "c.png=1", "c.yours.png=theirs", "d.png=1"],
  ]);
});

Deno.test("one run at a time holds a directory, whatever its task", async () => {
  using box = new Sandbox();
  {
    await using _lock = await new OutputDirectory("grade", box.dir).lock();
    await assert.rejects(new OutputDirectory("ladder", box.dir).lock(), /another run is writing/);
  }
  await using _lock = await new OutputDirectory("ladder", box.dir).lock();
});
