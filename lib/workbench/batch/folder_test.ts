import assert from "node:assert/strict";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { ownHeaders, readKernelFile } from "../kernel_file.ts";
import { entriesOf, fileNamesFor } from "./folder.ts";

Deno.test("files are in natural order, without what editors and archivers leave", () => {
  using box = new Sandbox();
  const names = ["1.cu", "02 b.cu", "10.cu", "a.cu", "B.cu", "é.cu", "v1.cu", "v1_x.cu", "v1b.cu"];
  for (const name of [...names, "._1.cu", "__MACOSX/1.cu"].reverse()) box.write(name, "");
  assert.deepEqual(entriesOf(box.dir).map(({ name }) => name), names);
  assert.throws(() => entriesOf(box.path("1.cu")), /is a file; name a folder/);
  assert.throws(() => entriesOf(box.path("absent")), /no such file or folder/);
});

Deno.test("any names become distinct, harmless file names", () => {
  const names = [
    "Zoe\u0308 O'Neil",
    "=1+1",
    "../up",
    "-rf",
    "ann",
    "Ann",
    "ann-2",
    "字".repeat(200),
  ];
  assert.deepEqual(
    fileNamesFor(names),
    ["Zoë_O_Neil", "_1_1", "_._up", "_rf", "ann", "Ann-2", "ann-2-2", "字".repeat(48)],
  );
});

Deno.test("a file's own headers are followed, through folders and around cycles", () => {
  using box = new Sandbox();
  const path = box.write("k.cu", '#include "src/a.cuh"\n#include <vector>\n#include "/dev/zero"');
  box.write("src/a.cuh", '#include "b.h"\n # include <top.h>');
  box.write("src/b.h", '#include "../src/a.cuh"');
  box.write("top.h", "");
  box.write("unused.h", "");
  const headers = ownHeaders(readKernelFile(path, undefined));
  assert.deepEqual([...headers.keys()], ["src/a.cuh", "src/b.h", "top.h"]);
});
